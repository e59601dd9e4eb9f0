import re

import pytest
from cli.support import allocations, ctest_project, kinds, marked_line, read_report, shell_words
from harness import REFERENCES, SOURCE, hiperr, on

SMALL_CARD = SOURCE / "kernels/small_card.hip"
ALLOCATIONS = SOURCE / "tests/cli/allocations.c"


def fates(result):
    """From each site's file and line to the heading that the merged results put it under."""
    found = {}
    for line in result.stderr.partition("hiperr: explore: tried")[2].splitlines():
        if re.fullmatch(r"  \w.*:", line):
            heading = line.strip(" :")
        elif site := re.search(r" at \S*?([\w.]+:\d+)", line):
            found[site[1]] = heading
    return found


def stale_fingerprints(path):
    return [finding["fingerprint"] for finding in read_report(path)["findings"] if finding["kind"] == "stale"]


@pytest.mark.parametrize("runtime", REFERENCES)
def test_it_finds_unaided_what_a_smaller_card_shows(runtime, tmp_path):
    suite = on(runtime, "kernels/small_card")
    assert hiperr("run", "--error-exitcode", 3, *suite).returncode == 0
    hiperr("run", "--memory-limit", "256M", "--json", tmp_path / "limited", *suite)
    result = hiperr("explore", "-j2", "--json", tmp_path / "explored", *suite)
    assert result.returncode == 0
    assert len(stale_fingerprints(tmp_path / "limited")) == 1
    assert stale_fingerprints(tmp_path / "explored") == stale_fingerprints(tmp_path / "limited")
    assert fates(result)[marked_line(SMALL_CARD, "handled")] == "handled and cleared"
    assert fates(result)[marked_line(SMALL_CARD, "origin")] == "leaves an error behind"
    assert "[4/4]" in result.stderr
    assert result.stdout.count("[  PASSED  ]") == 1


@pytest.mark.parametrize("driver", ["none", "shell", "ctest"])
def test_a_crash_fails_the_gate_and_can_be_repeated(driver, tmp_path):
    suite = on("7", "kernels/small_card", "--gtest_filter=Workspace.*", "--crash")
    drivers = {
        "none": suite,
        "shell": ["sh", "-c", shell_words(suite) + "; exit $?"],
        "ctest": ctest_project(tmp_path, suite=suite),
    }
    result = hiperr("explore", "--error-exitcode", 3, "--", *drivers[driver], cwd=tmp_path)
    assert result.returncode == 3
    assert fates(result) == {marked_line(SMALL_CARD, "crash"): "crashes"}
    key = re.search(r"HIPERR_EXPLORE=(\d+)", result.stderr)[1]
    assert hiperr("run", *suite, env={"HIPERR_EXPLORE": key}, cwd=tmp_path).returncode == -6


def test_the_other_fates(tmp_path):
    options = ["-j3", "--timeout", 4, "--json", tmp_path / "r"]
    result = hiperr("explore", *options, *allocations("hang", "vanish", "ignore"))
    assert fates(result) == {
        marked_line(ALLOCATIONS, "hang"): "timed out",
        marked_line(ALLOCATIONS, "vanish"): "not reached",
        marked_line(ALLOCATIONS, "ignore"): "ignores the failure",
    }
    assert "lost" in kinds(tmp_path / "r")


def test_the_cap_is_stated_and_a_record_dir_keeps_the_output(tmp_path):
    result = hiperr("explore", "--max-runs", 1, "--record-dir", tmp_path, *allocations("ignore", "hang"))
    assert "tried 1 of 2 allocation sites; raise --max-runs" in result.stderr
    assert [path.read_text() for path in tmp_path.rglob("output.txt")] == ["ignored\n"]


def test_a_command_that_fails_unprovoked_keeps_its_status():
    result = hiperr("explore", "--mode", "sticky", *allocations("stale"))
    assert result.returncode == 1
    assert "even when no allocation is failed" in result.stderr
    assert "tried 0 of 0" in result.stderr


@pytest.mark.parametrize(("command", "reason"), [("true", "no HIP call"), ("sleep 100", "raise --timeout")])
def test_nothing_to_explore(command, reason):
    result = hiperr("explore", "--timeout", 1, *command.split())
    assert result.returncode == 125
    assert reason in result.stderr
