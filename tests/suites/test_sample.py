"""The runner of scripts/suites, on a package made of our own GoogleTest programs."""

import re
import sys
from pathlib import Path

import pytest
from support import harness

from bench.suites.programs import BackendOps, GoogleTest, run_tests


@pytest.fixture
def sample(tmp_path):
    harness.runtime_folder("6")
    programs = tmp_path / "rocprim-6.4.3/usr/libexec/rocm/tests"
    programs.mkdir(parents=True)
    for name in ("out_of_memory", "multi_device_launch"):
        (programs / f"test_{name}").symlink_to(harness.BUILD / "kernels" / name)

    def run(*args, **env):
        command = [sys.executable, "-B", "-m", "bench.suites.sample", "--packages", tmp_path]
        command += ["--build", harness.BUILD, "--results", tmp_path / "results"]
        return harness.run([*command, *args], env | {"PYTHONPATH": harness.SOURCE})

    return run


def started(process):
    return [line.split()[-1] for line in process.stderr.splitlines()]


def test_a_run_goes_on_from_a_smaller_sample(sample):
    first, second = sample("rocprim-6.4.3", "--count", "1"), sample("rocprim-6.4.3")
    assert (len(started(first)), len(set(started(first) + started(second)))) == (1, 4)
    assert len(started(second)) == 3
    assert "| rocprim-6.4.3 | gfx90a | 4 | 3 | 1 | 0 | 0 | " in second.stdout
    assert second.returncode == 0


def test_failures_and_gaps_are_listed_with_their_files_and_can_be_retried(sample):
    broken = sample("rocprim-6.4.3", "--count", "2", SOFTHSA_GPUS=0)
    assert broken.returncode == 1
    logs = dict(re.findall("^failed: (.*), in (.*)", broken.stdout, re.M))
    assert sorted(logs) == sorted(started(broken))
    assert all("Running " in Path(log).read_text() for log in logs.values())
    assert "\ngap no-gpu, in " in broken.stdout

    mended = sample("rocprim-6.4.3", "--count", "2", "--retry", "failed")
    assert (mended.returncode, started(mended)) == (0, started(broken))


def test_tests_of_textures_are_not_drawn(sample, tmp_path):
    programs = tmp_path / "rocprim-6.4.3/usr/libexec/rocm/tests"
    (programs / "test_out_of_memory").rename(programs / "test_texture_cache_iterator")
    assert {test.split("/")[1] for test in started(sample("rocprim-6.4.3"))} == {"test_multi_device_launch"}


def test_missing_packages_are_named_with_their_version(sample):
    assert sample("--list-missing", "hipcub-6.4.3").stdout == "hipcub-6.4.3 libhipcub-tests=6.4.3-*\n"


def test_an_unknown_suite_is_refused(sample):
    process = sample("rocblas")
    assert process.returncode == 2
    assert "there is no suite rocblas" in process.stderr


RUN_A, PASS_A, RUN_B = (
    f"echo '[ {state} ] {test}';" for state, test in [("RUN", "A"), ("OK", "A"), ("RUN", "B")]
)


@pytest.mark.parametrize(
    ("script", "outcomes"),
    [
        ("exit 0", {"A": "failed"}),
        (RUN_A + PASS_A + RUN_B + "exit 0", {"A": "passed", "B": "failed"}),
        (RUN_A + PASS_A + "kill -SEGV $$", {"A": "passed", "B": "failed"}),
        (RUN_A + PASS_A + RUN_B + "while :; do :; done", {"A": "passed", "B": "too slow"}),
    ],
)
def test_a_test_that_does_not_report_its_end_does_not_pass(script, outcomes, tmp_path):
    results = run_tests([], GoogleTest(["sh", "-c", script]), ["A", "B", "C"], 0.1, tmp_path / "log")
    assert {test: outcome for test, (outcome, _) in results.items()} == outcomes


def test_the_results_of_llama_cpp_are_read():
    lines = [
        "  ADD(ne=[1,2]): \x1b[1;32mOK\x1b[0m",
        "[ADD] ERR = 0.3 > 0.1   ADD(ne=[3]): \x1b[1;31mFAIL\x1b[0m",
    ]
    assert list(map(BackendOps([]).read, lines)) == [("ADD(ne=[1,2])", "passed"), ("ADD(ne=[3])", "failed")]
