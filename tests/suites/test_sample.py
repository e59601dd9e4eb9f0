"""The runner of scripts/suites, on a package made of our own GoogleTest programs."""

import sys

import pytest
from support import harness

from bench.suites.gtest import run_test


@pytest.fixture
def sample(tmp_path):
    harness.runtime_folder("6")
    programs = tmp_path / "rocprim-6.4.3/usr/libexec/rocm/tests"
    programs.mkdir(parents=True)
    for name in ("out_of_memory", "multi_device_launch"):
        (programs / f"test_{name}").symlink_to(harness.BUILD / "kernels" / name)

    def run(*args, results="results", **env):
        command = [sys.executable, "-B", "-m", "bench.suites.sample", "--packages", tmp_path]
        env |= {"PYTHONPATH": f"{harness.SOURCE}:{harness.SOURCE}/tests", "BUILD_DIR": harness.BUILD}
        return harness.run([*command, "--results", tmp_path / results, *args], env)

    return run


def started(process):
    return [line.split()[-1] for line in process.stderr.splitlines()]


def test_a_run_goes_on_from_a_smaller_sample(sample):
    first, second = sample("rocprim-6.4.3", "--count", "1"), sample("rocprim-6.4.3")
    assert (len(started(first)), len(set(started(first) + started(second)))) == (1, 4)
    assert len(started(second)) == 3
    assert "| rocprim-6.4.3 | 4 | 4 | 3 | 1 | 0 | 0 | 100.0% |" in second.stdout
    assert second.returncode == 0


def test_failures_are_listed_with_a_log_and_can_be_retried(sample, tmp_path):
    broken = sample("rocprim-6.4.3", "--count", "2", SOFTHSA_GPUS=0)
    assert broken.returncode == 1
    assert all(f"failed: {name}\n" in broken.stdout for name in started(broken))
    assert len(list(tmp_path.glob("results/*.log"))) == 2

    mended = sample("rocprim-6.4.3", "--count", "2", "--retry", "failed")
    assert (mended.returncode, started(mended)) == (0, started(broken))
    assert not list(tmp_path.glob("results/*.log"))


def test_missing_packages_are_named_with_their_version(sample):
    assert sample("--list-missing", "hipcub-6.4.3").stdout == "hipcub-6.4.3 libhipcub-tests=6.4.3-*\n"


def test_an_unknown_suite_is_refused(sample):
    process = sample("rocblas")
    assert process.returncode == 2
    assert "there is no suite rocblas" in process.stderr


@pytest.mark.parametrize(("script", "outcome"), [("while :; do :; done", "too slow"), ("exit 0", "failed")])
def test_a_test_that_does_not_report_its_end_does_not_pass(script, outcome, tmp_path):
    assert run_test(["sh", "-c", script], "Any.Test", 1, tmp_path / "log").outcome == outcome
