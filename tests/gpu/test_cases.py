"""The cases of kernels/, with kernels that execute, on HIP's NVIDIA platform."""

import re

import pytest
from support import harness
from support.cases import CASES, assert_case_on_a_gpu
from support.nvidia import each_mode, each_release, needs_gpu, on_cuda, program

pytestmark = [needs_gpu, each_release]
AMD_ONLY = {"multi_device_launch", "peer_access", "pointer_probe", "search_by_failing", "ext_after_launch"}


@each_mode
@pytest.mark.parametrize("name", [name for name in CASES if name not in AMD_ONLY])
def test_case(release, name, mode, tmp_path):
    assert_case_on_a_gpu(on_cuda(CASES[name]), program(release, name), mode, "sticky", tmp_path)


def test_bare_cuda_is_sticky(release):
    process = harness.run([program(release, "out_of_memory")])
    assert "[  FAILED  ] Scan.Small" in process.stdout


def test_the_memory_is_really_filled(release):
    process = harness.run([program(release, "full_memory"), "--fixed"])
    filled, available = map(int, re.search(r"filled (\d+) of (\d+) MiB", process.stdout).groups())
    assert process.returncode == 0
    assert available - 128 < filled <= available
