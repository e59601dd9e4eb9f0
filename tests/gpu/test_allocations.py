"""The memory limit and injected failures, on a real GPU."""

from support.cases import CHECKED, SMALL_CARD, assert_findings, assert_status, launch
from support.nvidia import each_mode, each_release, needs_gpu, on_cuda, program

pytestmark = [needs_gpu, each_release]


def assert_the_small_card_s_finding(release, mode, folder, *options):
    process, findings = launch(folder, [program(release, "small_card")], "--mode", mode, *options)
    assert_status(SMALL_CARD, "legacy" if mode == "legacy" else "sticky", process)
    assert_findings(on_cuda(SMALL_CARD), process, findings)
    return process


@each_mode
def test_a_memory_limit_shows_what_a_small_card_would(release, mode, tmp_path):
    assert_the_small_card_s_finding(release, mode, tmp_path, "--memory-limit", "256M")


@each_mode
def test_an_injected_failure_reaches_the_reader(release, mode, tmp_path):
    process = assert_the_small_card_s_finding(
        release, mode, tmp_path, "--fail", "cudaMalloc:cudaErrorMemoryAllocation@2"
    )
    assert "injected" in process.stderr


def test_the_device_fills_up_at_the_limit(release, tmp_path):
    process, findings = launch(tmp_path, [program(release, "full_memory"), "--fixed"], "--memory-limit", "2G")
    assert (process.returncode, findings) == (0, [])
    assert process.stdout.splitlines() == [CHECKED, "filled 2048 of 2048 MiB"]
