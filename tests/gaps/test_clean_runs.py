"""The usual ways to run tests stay green, with no gap. Four MPI ranks are in tests/cli/test_mpi.py."""

import importlib.util
import sys

import pytest
from gaps.gate import GATE
from support.harness import require, slow
from support.programs import compile_c, ctest_project

TESTS = """
import ctypes, multiprocessing, subprocess
import pytest

@pytest.mark.parametrize("number", range(4))
def test_device(number):
    assert ctypes.CDLL("libamdhip64.so").hipDeviceSynchronize() == 0

def test_helpers():
    subprocess.run(["ls"], env={}, check=True)
    multiprocessing.get_context("spawn").Lock()  # starts a tracker, which ends after its parent
"""


@pytest.mark.parametrize(("command", "runs"), [("run", 1), ("compare", 2)])
def test_parallel_ctest_over_a_mix(gate, command, runs):
    kinds = {
        "hip": ["./program"],
        "shell": ["sh", "-c", "ls | sort; ./program"],
        "plain": ["sh", "-c", "echo ok | grep ok"],
        "bare": ["env", "-i", "/bin/true"],
    }
    ctest = ctest_project(
        gate.folder, **{f"{name}{i}": words for i in range(2) for name, words in kinds.items()}
    )
    status = gate.hiperr(command, *GATE, "--", *ctest, "-j8")
    gate.assert_green(status, 4 * runs)


@pytest.mark.parametrize(("command", "runs"), [("run", 1), ("compare", 2)])
def test_make_check_that_compiles_first(gate, command, runs):
    (gate.folder / "test.c").write_text("int hipInit(int); int main(void) { return hipInit(0); }")
    rules = "check: test\n\t./test\ntest: test.o\n\tgcc $< -o $@ -lamdhip64 && strip $@\n"
    (gate.folder / "Makefile").write_text(rules)
    status = gate.hiperr(command, *GATE, "--", "make", "-j2", "check")
    gate.assert_green(status, runs)


@slow
def test_pytest_with_workers(gate):
    require(importlib.util.find_spec("xdist"), "pytest-xdist")
    (gate.folder / "test_device.py").write_text(TESTS)
    status = gate.hiperr("run", *GATE, "--", sys.executable, "-m", "pytest", "-n", 2, "--dist", "each")
    gate.assert_green(status, 2)


def test_a_sanitized_test_with_its_own_asan_options(gate):
    source = "int hipInit(int); int main(void) { return hipInit(0); }"
    compile_c(gate.folder / "sanitized", source, "-fsanitize=address", "-lamdhip64")
    ctest = ctest_project(gate.folder, sanitized=["./sanitized"])
    with open(gate.folder / "CTestTestfile.cmake", "a") as tests:
        tests.write("set_tests_properties(sanitized PROPERTIES ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)\n")
    gate.assert_green(gate.hiperr("run", *GATE, "--", *ctest), 1)


def test_a_wrapper_with_a_name_of_cuda_is_no_static_runtime(gate):
    source = "int hipGetLastError(void); int cudaGetLastError(void) { return hipGetLastError(); }"
    compile_c(gate.folder / "ported", source + "int main(void) { cudaGetLastError(); }", "-lamdhip64")
    assert gate.hiperr("run", *GATE, "./ported") == 0
