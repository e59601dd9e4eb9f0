"""Compiled programs on the real HIP runtimes, with the host as the oracle."""

import re

import pytest
from interpreter.machine import MACHINES, system_llvm
from support.harness import ALL_TESTS, BUILD, SOURCE, on, run, slow
from support.hiprtc import compile_kernels

every_machine = pytest.mark.parametrize(("runtime", "avx2"), [*MACHINES.values(), ("6", "1")])


# hipRTC finds no device library for a generic target, so only its code generator is told of one.
GENERIC = "-Xclang -target-cpu -Xclang"

# What LLVM 22 compiles for, the card that runs it, and further options.
TARGETS = [
    ("gfx942", "gfx942", ""),
    ("gfx1030", "gfx1030", ""),
    *(
        pytest.param(*target, marks=slow)
        for target in [
            ("gfx90a", "gfx90a", ""),
            ("gfx1100", "gfx1100", ""),
            ("gfx1101", "gfx1101", ""),
            ("gfx1102", "gfx1102", ""),
            ("gfx1151", "gfx1151", ""),
            ("gfx1030", "gfx1030", "-mwavefrontsize64"),
            ("gfx1100", "gfx1100", "-mwavefrontsize64"),
            ("gfx942", "gfx942", f"{GENERIC} gfx9-4-generic"),
            ("gfx1030", "gfx1030", f"{GENERIC} gfx10-3-generic"),
            ("gfx1100", "gfx1151", f"{GENERIC} gfx11-generic"),
        ]
    ),
]
every_target = pytest.mark.parametrize(("target", "card", "options"), TARGETS)
INCLUDES = [f"-I{root}/tests/interpreter" for root in (SOURCE, BUILD)]


def output(runtime, avx2, program, *args, card="gfx90a"):
    settings = {"SOFTHSA_AVX2": avx2, "SOFTHSA_ISA": card}
    result = run(on(runtime, f"tests/interpreter/{program}", *args), settings)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def assert_bounds_are_kept(printed):
    lines = printed.splitlines()
    assert len(lines) == 62 and all(line.startswith("passed") for line in lines)


@every_machine
@pytest.mark.parametrize("level", [pytest.param("O0", marks=slow), "O3"])
def test_generated_programs_agree_with_the_host(runtime, avx2, level):
    if (system_llvm(), level) == (17, "O0"):
        pytest.skip("at -O0, LLVM 17 wrongly reloads spilled registers before it restores EXEC")
    assert re.fullmatch(r"([1-9]\d*) of \1 programs agree\n", output(runtime, avx2, f"programs-{level}"))


@every_machine
def test_the_device_maths_library_keeps_its_bounds(runtime, avx2):
    assert_bounds_are_kept(output(runtime, avx2, "maths"))


@every_target
@pytest.mark.parametrize("level", ["-O3", pytest.param("-O0", marks=slow)])
def test_generated_programs_agree_with_the_host_on_each_target(target, card, options, level, tmp_path):
    takes_all = ALL_TESTS and GENERIC not in options and target not in ("gfx1101", "gfx1102")
    count = (BUILD / "tests/interpreter/generated.hpp").read_text().count("PROGRAM(") if takes_all else 12
    kernels = "".join(f"template __global__ void run<{n}>(const u64 *, u64 *);\n" for n in range(count))
    options = [level, "-ffp-contract=off", "-fno-strict-aliasing", "-w", *INCLUDES, *options.split()]
    code = compile_kernels(f'#include "programs.hpp"\n{kernels}', target, tmp_path / "code", *options)
    assert output("7", 1, "programs-O3", code, count, card=card).startswith(f"{count} of {count} ")


@every_target
def test_the_device_maths_library_keeps_its_bounds_on_each_target(target, card, options, tmp_path):
    kernel = "template __global__ void evaluate_all(Function, const {0} *, const {0} *, {0} *);\n"
    source = '#include "maths.hpp"\n' + kernel.format("float") + kernel.format("double")
    code = compile_kernels(source, target, tmp_path / "code", *INCLUDES, *options.split())
    assert_bounds_are_kept(output("7", 1, "maths", code, card=card))
