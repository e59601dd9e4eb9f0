"""The tables of offsets and opcodes agree with each Python's own headers and its `dis` module."""

import sys

from python.pythons import each_python
from support import harness

FRAME = "_PyInterpreterFrame"
# Each field of the table, and from which release on it is which member; None where there is none.
FIELDS = {
    "thread.frame": {10: "PyThreadState, frame", 11: None, 13: "PyThreadState, current_frame"},
    "thread.c_frame": {11: "PyThreadState, cframe", 13: None},
    "thread.frame_in_c_frame": {11: "_PyCFrame, current_frame", 13: None},
    "frame.code": {10: "PyFrameObject, f_code", 11: f"{FRAME}, f_code", 13: f"{FRAME}, f_executable"},
    "frame.caller": {10: "PyFrameObject, f_back", 11: f"{FRAME}, previous"},
    "frame.position": {10: "PyFrameObject, f_lasti", 11: f"{FRAME}, prev_instr", 13: f"{FRAME}, instr_ptr"},
    "frame.owner": {12: f"{FRAME}, owner"},
    "frame.is_entry": {11: f"{FRAME}, is_entry", 12: None},
    "frame.locals": {10: "PyFrameObject, f_localsplus", 11: f"{FRAME}, localsplus"},
    "frame.values": {10: "PyFrameObject, f_valuestack", 11: None},
    "code.file": {10: "PyCodeObject, co_filename"},
    "code.name": {10: "PyCodeObject, co_name", 11: "PyCodeObject, co_qualname"},
    "code.first_line": {10: "PyCodeObject, co_firstlineno"},
    "code.lines": {10: "PyCodeObject, co_linetable"},
    "code.instructions": {10: "PyCodeObject, co_code", 11: "PyCodeObject, co_code_adaptive"},
    "code.first_traceable": {11: "PyCodeObject, _co_firsttraceable"},
    "code.names": {10: "PyCodeObject, co_names"},
    "code.constants": {10: "PyCodeObject, co_consts"},
    "code.handlers": {11: "PyCodeObject, co_exceptiontable"},
    "code.monitoring": {12: "PyCodeObject, _co_monitoring"},
    "monitoring.lines": {12: "_PyCoMonitoringData, lines"},
    "monitoring.opcodes": {12: "_PyCoMonitoringData, per_instruction_opcodes"},
    "code.local_count": {11: "PyCodeObject, co_nlocalsplus"},
    "code.stack_size": {10: "PyCodeObject, co_stacksize"},
    "object.tuple_items": {10: "PyTupleObject, ob_item"},
}
PROGRAM = """
#define Py_BUILD_CORE
#include <Python.h>
#include <stddef.h>
#include <frameobject.h>
#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe.h>
#include <internal/pycore_instruments.h>
#elif PY_MINOR_VERSION >= 11
#include <internal/pycore_frame.h>
#endif
#undef NDEBUG
#include <assert.h>
#include "shim/python/layout.c"
int main(void) {
  const struct python_layout *layout = python_layout(PY_MINOR_VERSION);
  assert(layout->object.ascii_data == sizeof(PyASCIIObject));
  assert(layout->object.compact_data == sizeof(PyCompactUnicodeObject));
  assert(THREAD_OLDER == offsetof(PyThreadState, next) && TEXT_STATE == offsetof(PyASCIIObject, state));
  assert(TYPE_CALL == offsetof(PyTypeObject, tp_call));
  assert(METHOD_FUNCTION == offsetof(PyMethodObject, im_func));
  assert(SET_MASK == offsetof(PySetObject, mask) && SET_TABLE == offsetof(PySetObject, table));
  assert(FUNCTION_NAME == offsetof(PyFunctionObject, func_name));
  assert(FUNCTION_CODE == offsetof(PyFunctionObject, func_code));
  assert(BUILTIN_DEFINITION == offsetof(PyCFunctionObject, m_ml));
"""


@each_python
def test_the_offsets(python, tmp_path):
    minor = int(python.name.partition(".")[2])
    lines = [PROGRAM]
    for field, members in FIELDS.items():
        member = members.get(max((since for since in members if since <= minor), default=None))
        lines.append(f"assert(layout->{field} == {f'offsetof({member})' if member else 0});")
    headers = python.parents[1] / "include"
    includes = [f"-I{folder}" for folder in (harness.SOURCE, headers, headers / python.name)]
    built = harness.run(
        ["gcc", "-xc", "-", "-o", tmp_path / "check", *includes], input="\n".join([*lines, "}"])
    )
    assert built.returncode == 0, built.stderr
    harness.checked([tmp_path / "check"])


@each_python
def test_the_opcodes(python, tmp_path):
    # Debian's newer releases need the newer C library.
    starter = tmp_path / "python"
    starter.write_text(f'#!/bin/sh\nexec {harness.shell_words(harness.on("6", python))} "$@"\n')
    starter.chmod(0o755)
    written = harness.checked(
        [sys.executable, harness.SOURCE / "scripts/generate_python_opcodes.py", starter]
    )
    table = written.stdout[written.stdout.index("    [") :].removesuffix("};\n")
    assert table in (harness.SOURCE / "shim/python/opcodes.c").read_text()
