import re
import sys
from functools import partial
from xml.etree import ElementTree

import pytest
from support.harness import REFERENCES, SOURCE, hiperr, on, shell_words, slow
from support.programs import allocations, ctest_project, marked_line
from support.reports import read_report

SMALL_CARD = SOURCE / "kernels/small_card.hip"
ALLOCATIONS = SOURCE / "tests/cli/allocations.c"
PYTEST_SUITE = """\
from ctypes import CDLL, byref, c_void_p
hip = CDLL("libamdhip64.so")
memory = c_void_p()

def test_memory_bystander():
    with open("ran", "a") as log:
        print("bystander", file=log)

def test_memory():
    if hip.hipMalloc(byref(memory), 64):
        hip.hipGetLastError()

def test_leaks():
    if hip.hipMalloc(byref(memory), 64):
        print("too little memory")
"""


def results(result):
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
    assert results(result)[marked_line(SMALL_CARD, "handled")] == "handled and cleared"
    assert results(result)[marked_line(SMALL_CARD, "origin")] == "leaves an error behind"
    assert "[4/4]" in result.stderr
    assert result.stdout.count("[  PASSED  ]") == 1


@pytest.mark.parametrize(
    "driver", ["none", "pipeline", "ctest", *(pytest.param(each, marks=slow) for each in ("shell", "make"))]
)
def test_a_crash_fails_the_gate_and_can_be_repeated(driver, tmp_path):
    suite = on("7", "kernels/small_card", "--gtest_filter=Workspace.*", "--crash")
    drivers = {
        "none": suite,
        "shell": ["sh", "-c", shell_words(suite) + "; exit $?"],
        "pipeline": ["sh", "-c", shell_words(suite) + " | cat"],
        "ctest": ctest_project(tmp_path, suite=suite),
        "make": ["make"],
    }
    (tmp_path / "Makefile").write_text(f"check:\n\t{shell_words(suite)}\n")
    result = hiperr("explore", "--error-exitcode", 3, "--", *drivers[driver], cwd=tmp_path)
    assert result.returncode == 3
    assert results(result) == {marked_line(SMALL_CARD, "crash"): "crashes"}
    key = re.search(r"HIPERR_EXPLORE=(\d+)", result.stderr)[1]
    assert hiperr("run", *suite, env={"HIPERR_EXPLORE": key}, cwd=tmp_path).returncode == -6


def test_the_other_results(tmp_path):
    options = ["-j4", "--timeout", 4, "--json", tmp_path / "r"]
    result = hiperr("explore", *options, *allocations("hang", "vanish", "ignore", "give-up"))
    assert results(result) == {
        marked_line(ALLOCATIONS, "hang"): "timed out",
        marked_line(ALLOCATIONS, "vanish"): "not reached",
        marked_line(ALLOCATIONS, "ignore"): "ignores the failure",
        marked_line(ALLOCATIONS, "give up"): "stops the program",
    }
    assert {"crash", "lost"} <= set(read_report(tmp_path / "r").kinds)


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


def test_a_retry_is_failed_too_and_each_site_is_named_by_its_caller(tmp_path):
    files = ["--json", tmp_path / "r", "--junit", tmp_path / "x"]
    result = hiperr("explore", "--error-exitcode", 3, *files, *allocations("retry"), cwd=tmp_path)
    assert result.returncode == 3
    at = partial(marked_line, ALLOCATIONS)
    expected = {
        f"hipMalloc(1 MiB) at {at(line)}, called from {at(caller)}": outcome
        for line, outcome in [("first try", "cleared"), ("retry", "crashes")]
        for caller in ["first caller", "second caller"]
    }
    assert {site["name"]: site["outcome"] for site in read_report(tmp_path / "r")["sites"]} == expected
    assert read_report(tmp_path / "r").kinds == ["crash"]
    assert len(list(ElementTree.parse(tmp_path / "x").iter("failure"))) == 1
    accepted = ["--error-exitcode", 3, "--baseline", tmp_path / "r"]
    assert hiperr("explore", *accepted, *allocations("retry"), cwd=tmp_path).returncode == 0
    keys = re.search(r"HIPERR_EXPLORE=(\d+,\d+)", result.stderr)[1]
    assert hiperr("run", *allocations("retry"), env={"HIPERR_EXPLORE": keys}, cwd=tmp_path).returncode == -6


def test_only_the_googletest_test_that_owns_a_site_runs_again(tmp_path):
    hiperr("explore", "--record-dir", tmp_path, *on("7", "kernels/small_card", "--fixed"))
    ran = [re.findall(r"RUN +\] (\S+)", path.read_text()) for path in tmp_path.rglob("output.txt")]
    assert {tuple(tests) for tests in ran} == {("Cache.IsOptional",), ("Table.Large",), ("Steps.Small",)}


def test_only_the_ctest_test_that_owns_a_site_runs_again(tmp_path):
    suite = on("7", "kernels/small_card", "--fixed")
    tests = {name: [*suite, f"--gtest_filter={name}"] for name in ("Cache.IsOptional", "Table.Large")}
    ctest = ctest_project(tmp_path, **tests, **{"plain++": allocations("ignore")})
    result = hiperr("explore", "--record-dir", tmp_path / "records", *ctest)
    ran = [re.findall(r"Start +\d+: (\S+)", path.read_text()) for path in tmp_path.rglob("output.txt")]
    assert {tuple(tests) for tests in ran} == {("Cache.IsOptional",), ("Table.Large",), ("plain++",)}
    assert f"tried {len(ran)} of {len(ran)} allocation sites" in result.stderr


def test_only_the_pytest_test_that_owns_a_site_runs_again(tmp_path):
    """Its name is also part of the file's, and of another test's."""
    (tmp_path / "test_memory.py").write_text(PYTEST_SUITE)
    command = [sys.executable, "-m", "pytest", "-p", "no:xdist"]
    result = hiperr("explore", "--soft-gpu", "-j2", "--", *command, cwd=tmp_path)
    assert results(result) == {
        "test_memory.py:10": "handled and cleared",
        "test_memory.py:14": "leaves an error behind",
    }
    # Once to list the sites, and once to see who reads the error that is left.
    assert (tmp_path / "ran").read_text().split() == ["bystander"] * 2
