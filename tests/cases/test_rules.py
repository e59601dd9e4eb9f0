"""Each case passes or fails by the rule in force, whatever the runtime underneath."""

import re

import pytest
from support import harness
from support.cases import CASES, CHECKED, assert_status


def run_case(runtime, name, *args, env=None):
    return harness.run(harness.on(runtime, f"kernels/{name}", *args), env)


@pytest.mark.parametrize("runtime", harness.RUNTIMES)
class TestOutOfMemory:
    def test_passes_under_legacy(self, runtime):
        process = run_case(runtime, "out_of_memory", env=harness.preloaded(mode="legacy"))
        assert process.returncode == 0, process.stdout
        assert "[  SKIPPED ] Sort.Large" in process.stdout
        assert "[       OK ] Scan.Small" in process.stdout

    def test_fails_in_rocprim_under_sticky(self, runtime):
        process = run_case(runtime, "out_of_memory", env=harness.preloaded(mode="sticky"))
        assert process.returncode == 1
        assert "[  FAILED  ] Scan.Small" in process.stdout
        assert re.search(r"rocprim::inclusive_scan.*\n +Which is: hipErrorOutOfMemory", process.stdout)

    def test_passes_under_sticky_once_fixed(self, runtime):
        process = run_case(runtime, "out_of_memory", "--fixed", env=harness.preloaded(mode="sticky"))
        assert (process.returncode, process.stderr) == (0, "")

    def test_does_under_native_what_it_does_bare(self, runtime):
        bare, native = (
            run_case(runtime, "out_of_memory", "--gtest_print_time=0", env=env)
            for env in (None, harness.preloaded(mode="native"))
        )
        assert_status(CASES["out_of_memory"], harness.OWN_RULE[runtime], bare)
        assert (native.returncode, native.stdout) == (bare.returncode, bare.stdout)


@pytest.mark.parametrize(("runtime", "mode"), [("6", "sticky"), ("7", "legacy")])
@pytest.mark.parametrize("case", CASES.values(), ids=str)
def test_follows_the_other_release_s_rule(case, runtime, mode):
    assert_status(case, mode, run_case(runtime, case.name, env=harness.preloaded(mode=mode)))


# test_findings.py does the same on HIP 6.4 and 7.
@harness.slow
@pytest.mark.parametrize("case", CASES.values(), ids=str)
def test_results_are_right_on_hip_5(case):
    process = run_case("5", case.name, "--fixed")
    if case.name in ("ext_after_launch", "pointer_probe"):
        assert "came with HIP 6" in process.stdout
    else:
        assert process.returncode == 0, process.stdout + process.stderr
    assert CHECKED in process.stdout


def test_a_case_says_when_it_cannot_check_its_results():
    process = run_case("7", "not_ready", env={"SOFTHSA_EXECUTE": 0})
    assert (process.returncode, process.stdout) == (0, "kernels do not execute: results are not checked\n")


def test_a_mistyped_argument_does_not_run_the_broken_form():
    process = run_case("7", "nobody_reads", "--fxed")
    assert process.returncode == 2
    assert "[--fixed]" in process.stderr
