"""Compiled programs on the real HIP runtimes, with the host as the oracle."""

import re

import pytest
from interpreter.machine import MACHINES
from support.harness import on, run

every_machine = pytest.mark.parametrize(("runtime", "avx2"), [*MACHINES.values(), ("6", "1")])


def output(runtime, avx2, program, *args):
    result = run(on(runtime, f"tests/interpreter/{program}", *args), {"SOFTHSA_AVX2": avx2})
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@every_machine
def test_generated_programs_agree_with_the_host_and_between_o0_and_o3(runtime, avx2):
    plain, optimized = (output(runtime, avx2, f"programs-{level}") for level in ("O0", "O3"))
    assert re.fullmatch(r"([1-9]\d*) of \1 programs agree; digest \w+\n", plain)
    assert plain == optimized


@every_machine
def test_the_device_maths_library_keeps_its_bounds(runtime, avx2):
    lines = output(runtime, avx2, "maths").splitlines()
    assert len(lines) == 62 and all(line.startswith("passed") for line in lines)
