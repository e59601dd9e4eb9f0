"""Errors that lie in calls which go around the library."""

import sys

import pytest
from gaps.gate import GATE
from support.harness import runtime_folder
from support.programs import allocations, compile_c
from support.reports import read_report

PLUGIN = """int hipSetDevice(int), hipDeviceSynchronize(void), hipGetLastError(void);
int check(void) { if (hipSetDevice(99) && !hipDeviceSynchronize()) return !!hipGetLastError(); return 2; }"""
FUTURE = """static __thread int stored;
int hipGetLastError(void) { int error = stored; stored = 0; return error; }
int hipPeekAtLastError(void) { return stored; }
int hipInit(int flags) { return 0; }
int hipFromTheFuture(void) { return stored = 1; }
void __hipRegisterFatBinary(void) {}"""


def run_plugin(gate, mode):
    code = "import ctypes, os; ctypes.CDLL('libamdhip64.so').hipInit(0)\n"
    code += f"print(ctypes.CDLL('./plugin.so', {mode}).check())"
    return gate.hiperr("run", *GATE, "--", sys.executable, "-c", code)


def test_a_module_loaded_with_deepbind(gate):
    compile_c(gate.folder / "plugin.so", PLUGIN, "-shared", "-fPIC", "-lamdhip64")
    assert run_plugin(gate, "os.RTLD_NOW") == 9
    gate.assert_gap(run_plugin(gate, "os.RTLD_NOW | os.RTLD_DEEPBIND"), "deepbind", "plugin.so")
    gate.assert_gap(run_plugin(gate, "os.RTLD_LAZY | os.RTLD_DEEPBIND"), "deepbind", "plugin.so")


def test_a_second_copy_of_the_runtime(gate):
    linked = compile_c(gate.folder / "plugin.so", PLUGIN, "-shared", "-fPIC", "-lamdhip64")
    original = (runtime_folder("5") / "libamdhip64.so").read_bytes()
    (gate.folder / "libamdhip64.so.X").write_bytes(
        original.replace(b"libamdhip64.so.5\0", b"libamdhip64.so.X\0")
    )
    compile_c(linked, PLUGIN, "-shared", "-fPIC", gate.folder / "libamdhip64.so.X", "-Wl,-rpath,$ORIGIN")
    gate.assert_gap(run_plugin(gate, "os.RTLD_NOW"), "second-runtime")


def test_a_function_that_the_tables_lack(gate):
    """No released runtime has one, so this runtime is a mock."""
    name = "libamdhip64.so.9"
    runtime = compile_c(gate.folder / name, FUTURE, "-shared", "-fPIC", f"-Wl,-soname,{name}")
    source = """int hipInit(int), hipFromTheFuture(void), hipGetLastError(void);
    int main(void) { hipInit(0); hipFromTheFuture(); hipInit(0); return hipGetLastError() == 77; }"""
    compile_c(gate.folder / "future", source, runtime, "-Wl,-rpath,$ORIGIN")
    assert gate.shell("./future") == (9 if read_report(gate.report).kinds else 125)
    assert "gap: unknown-function" in gate.stderr
    assert "hipFromTheFuture" in gate.stderr


@pytest.mark.parametrize("value", ["true", "2", "1", "3"])
def test_the_preview_variable_is_read_as_the_runtime_reads_it(gate, value):
    command = allocations("stale", runtime="6")
    status = gate.hiperr("run", "--error-exitcode", 9, *command, env={"DEBUG_HIP_7_PREVIEW": value})
    assert (status, read_report(gate.report).kinds) == (9, ["stale"])


@pytest.mark.parametrize("command", ["run", "explore", "compare"])
def test_a_command_that_undoes_the_choice_of_a_runtime(gate, command):
    chosen = ["--runtime", runtime_folder("6") / "libamdhip64.so"]
    status = gate.hiperr(command, *GATE, *chosen, "--", "env", "-uLD_AUDIT", "./program", "give-up")
    gate.assert_gap(status, "wrong-runtime", "in program:", "LD_AUDIT")
