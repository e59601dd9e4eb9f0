import subprocess
import time

import pytest
from support.harness import SAMPLED_REFERENCES, hiperr, on, shell_words, slow, start, wait_until_gone
from support.programs import allocations, ctest_project
from support.reports import read_report

FLAKY = "possibly flaky"


def after_hip(script):
    """A command that calls HIP without fault, and then does what the script says."""
    return ["sh", "-c", f"{shell_words(allocations())}; {script}"]


def differences(result):
    """From the first word of each difference to its whole text."""
    parts = result.stderr.split("hiperr: differs: ")[1:]
    return {part.split()[0]: part for part in parts}


@pytest.mark.parametrize("runtime", SAMPLED_REFERENCES)
def test_the_broken_case_names_the_test_beside_its_finding(runtime, tmp_path):
    result = hiperr("compare", "--json", tmp_path / "r", "--", *on(runtime, "kernels/out_of_memory"))
    assert result.returncode == 1
    text = differences(result)["Scan.Small"]
    assert text.startswith("Scan.Small passes under legacy and fails under sticky\n")
    assert "stale hipErrorOutOfMemory" in text
    assert result.stderr.count("left by") == 1
    assert FLAKY not in result.stderr
    assert "[2/2]" in result.stderr
    assert read_report(tmp_path / "r").kinds == ["stale"]


@pytest.mark.parametrize("runtime", SAMPLED_REFERENCES)
def test_the_fixed_case_is_the_same(runtime):
    result = hiperr("compare", "--", *on(runtime, "kernels/out_of_memory", "--fixed"))
    assert result.returncode == 0
    assert "2 tests compared" in result.stderr


def test_a_command_that_never_calls_hip_has_no_verdict():
    result = hiperr("compare", "--", "true")
    assert result.returncode == 125
    assert "no HIP call" in result.stderr


@slow
@pytest.mark.parametrize("option", ["--gtest_color=yes", "--gtest_brief=1", "--gtest_print_time=0"])
def test_googletest_output_options(option):
    result = hiperr("compare", "--", *on("7", "kernels/out_of_memory", option))
    assert "stale hipErrorOutOfMemory" in differences(result)["Scan.Small"]


def test_a_program_without_tests_is_compared_by_status():
    result = hiperr("compare", "--", *allocations("stale"))
    assert (result.returncode, result.stdout) == (1, "skipped\n" * 2)
    assert "exit status 0 under legacy and with exit status 1 under sticky" in result.stderr
    assert "stale hipErrorOutOfMemory" in differences(result)["the"]


def test_the_same_failure_under_both_rules_leaves_the_rest_uncompared():
    result = hiperr("compare", "--", *after_hip("exit 4"))
    assert result.returncode == 125
    assert "gap: both-fail: the command ends with exit status 4" in result.stderr
    assert hiperr("compare", "--allow-gaps", "--", *after_hip("exit 4")).returncode == 0


def test_an_error_fails_where_the_outcome_is_the_same(tmp_path):
    command = ["--", "sh", "-c", shell_words(allocations("stale")) + "; true"]
    assert hiperr("compare", "--json", tmp_path / "r", *command).returncode == 1
    assert read_report(tmp_path / "r")["comparison"]["verdict"] == "fails"
    assert hiperr("compare", "--error-exitcode", 3, *command).returncode == 3
    assert hiperr("compare", "--baseline", tmp_path / "r", *command).returncode == 0


def test_an_unexplained_difference_counts_if_it_comes_again():
    result = hiperr("compare", "--", *after_hip("test $HIPERR_MODE = sticky"))
    assert result.returncode == 1
    assert "happened in both pairs of runs" in differences(result)["the"]


def test_an_unexplained_difference_that_comes_once_is_none(tmp_path):
    script = "test -e ran && echo '[       OK ] Suite.Mixed' || echo '[       O[  K ] Suite.Mixed'; touch ran"
    result = hiperr("compare", "--", *after_hip(script), cwd=tmp_path)
    assert (result.returncode, differences(result)) == (0, {})
    assert "in only one of two pairs of runs" in result.stderr


def test_the_order_of_lines_from_parallel_processes_is_no_difference():
    script = """a='[       OK ] A.One' b='[       OK ] B.One' total='[  PASSED  ] 1 test.'
                if test $HIPERR_MODE = legacy; then printf '%s\\n' "$a" "$total" "$b" "$total"
                else printf '%s\\n' "$a" "$b" "$total" "$total"; fi"""
    result = hiperr("compare", "--", *after_hip(script))
    assert (result.returncode, result.stderr.count("running under")) == (0, 2)
    assert "2 tests compared" in result.stderr


def test_hidden_output_is_said_to_compare_no_test(tmp_path):
    result = hiperr("compare", "--", *ctest_project(tmp_path, plain=allocations()), "-Q")
    assert result.returncode == 0
    assert "the exit status is the same under both rules: exit status 0, no test compared" in result.stderr


def test_the_differences_and_the_verdict_stand_in_json_and_junit(tmp_path):
    files = ["--json", tmp_path / "r", "--junit", tmp_path / "x"]
    hiperr("compare", *files, "--", *on("7", "kernels/out_of_memory"))
    report = read_report(tmp_path / "r")
    comparison, (finding,) = report["comparison"], report["findings"]
    assert (comparison["sides"], comparison["verdict"], comparison["tests"]) == (
        ["legacy", "sticky"],
        "differs",
        2,
    )
    assert [(each["test"], each["outcomes"], each["findings"]) for each in comparison["differences"]] == [
        ("Scan.Small", ["passed", "failed"], [finding["fingerprint"]]),
        (None, ["exit status 0", "exit status 1"], []),
    ]
    assert "Scan.Small passes under legacy and fails under sticky" in (tmp_path / "x").read_text()


def test_a_crash_is_one_difference_and_not_one_for_each_later_test():
    script = """for test in P/Suite.First/0 Suite.Second Suite.Third; do
                  echo "[ RUN      ] $test"
                  test $HIPERR_MODE = legacy || kill $$
                  echo "no newline[       OK ] $test (0 ms)"
                done"""
    found = differences(hiperr("compare", "--", *after_hip(script)))
    assert list(found) == ["P/Suite.First/0", "2", "the"]
    assert "passes under legacy and does not finish under sticky" in found["P/Suite.First/0"]


@pytest.mark.parametrize(
    "options",
    [
        ["-V"],
        *(pytest.param(each, marks=slow) for each in (["-j8"], ["--output-on-failure"], ["-T", "Test"])),
    ],
)
def test_each_ctest_test_gets_its_own_finding(options, tmp_path):
    ctest = ctest_project(
        tmp_path,
        suite=on("7", "kernels/out_of_memory"),
        plain=allocations("stale"),
        flaky=["sh", "-c", "test $HIPERR_MODE = legacy"],
        steady=["false"],
    )
    (tmp_path / "DartConfiguration.tcl").write_text(f"BuildDirectory: {tmp_path}\n")
    result = hiperr("compare", "--", *ctest, *options)
    found = differences(result)
    assert (result.returncode, sorted(found)) == (1, ["flaky", "plain", "suite"])
    assert FLAKY in found["flaky"]
    for test, source in [("suite", "out_of_memory.hip"), ("plain", "allocations.c")]:
        assert found[test].count("left by") == 1
        assert source in found[test]


def test_stdout_is_untouched():
    result = hiperr("compare", "--", *after_hip(r"head -c 300000 /dev/zero | tr '\0' x; printf '\377\0'"))
    assert (result.returncode, result.stdout) == (0, ("x" * 300000 + "\udcff\0") * 2)


def test_both_runs_read_the_same_file(tmp_path):
    (tmp_path / "input").write_text("text\n")
    with open(tmp_path / "input") as file:
        assert hiperr("compare", "cat", stdin=file).stdout == "text\n" * 2


def test_a_timeout_is_a_difference_and_ends_the_process_group(tmp_path):
    hang = "test $HIPERR_MODE = legacy || { trap '' TERM; sleep 100 & echo $!; wait; }"
    result = hiperr("compare", "--timeout", 2, "--", *after_hip(hang))
    assert result.returncode == 1
    assert "a timeout after 2 s under sticky" in result.stderr
    for pid in result.stdout.split():
        wait_until_gone(int(pid))


@slow
def test_two_timeouts_are_no_verdict():
    result = hiperr("compare", "--timeout", 3, "--", *after_hip("sleep 100"))
    assert result.returncode == 125
    assert "both runs timed out" in result.stderr


@pytest.mark.parametrize("reader", ["stalled", "gone"])
def test_the_time_limit_holds_whatever_becomes_of_stdout(reader):
    launcher = start("compare", "--timeout", 1, "--", "yes", stderr=subprocess.DEVNULL)
    if reader == "gone":
        launcher.stdout.close()
    assert launcher.wait(timeout=60) == 125


def test_a_slow_reader_gets_all_of_the_output():
    launcher = start("compare", "--", "sh", "-c", "seq 30000; echo ended >&2", stderr=subprocess.PIPE)
    assert "running" in launcher.stderr.readline()
    time.sleep(0.3)
    assert launcher.communicate(timeout=60)[0].split() == [str(n) for n in range(1, 30001)] * 2


def test_a_finding_is_not_counted_once_for_each_side(tmp_path):
    hiperr("compare", "--json", tmp_path / "r", "--", *allocations("stale"))
    assert [finding["count"] for finding in read_report(tmp_path / "r")["findings"]] == [1]


def test_a_finding_outside_every_known_test_may_explain_a_difference():
    script = f"""echo "[ RUN      ] Suite.Victim"
                 if {shell_words(allocations("stale"))}; then echo "[       OK ] Suite.Victim"
                 else echo "[  FAILED  ] Suite.Victim"; fi"""
    text = differences(hiperr("compare", "--", "sh", "-c", script))["Suite.Victim"]
    assert "may have occurred in it" in text
    assert "stale hipErrorOutOfMemory" in text


def test_a_finding_in_other_tests_does_not_explain_a_difference():
    script = f"""{shell_words(on("7", "kernels/out_of_memory"))}; echo "[ RUN      ] Suite.Flaky"
                 test $HIPERR_MODE = legacy && echo "[       OK ] Suite.Flaky" """
    assert FLAKY in differences(hiperr("compare", "--", "sh", "-c", script))["Suite.Flaky"]


def test_a_program_that_a_ctest_script_starts_may_explain_a_difference(tmp_path):
    ctest = ctest_project(tmp_path, scripted=["sh", "-c", shell_words(allocations("stale"))])
    text = differences(hiperr("compare", "--", *ctest))["scripted"]
    assert "stale hipErrorOutOfMemory" in text
    assert FLAKY not in text
