"""The table of offsets and opcodes agrees with each Python's own headers and its `dis` module."""

import json
import re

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
    "frame.locals": {11: f"{FRAME}, localsplus"},
    "frame.values": {10: "PyFrameObject, f_valuestack", 11: None},
    "code.file": {10: "PyCodeObject, co_filename"},
    "code.name": {10: "PyCodeObject, co_name", 11: "PyCodeObject, co_qualname"},
    "code.first_line": {10: "PyCodeObject, co_firstlineno"},
    "code.lines": {10: "PyCodeObject, co_linetable"},
    "code.instructions": {10: "PyCodeObject, co_code", 11: "PyCodeObject, co_code_adaptive"},
    "code.first_traceable": {11: "PyCodeObject, _co_firsttraceable"},
    "code.names": {10: "PyCodeObject, co_names"},
    "code.local_names": {10: "PyCodeObject, co_varnames", 11: "PyCodeObject, co_localsplusnames"},
    "code.local_count": {11: "PyCodeObject, co_nlocalsplus"},
    "code.stack_size": {10: "PyCodeObject, co_stacksize"},
    "object.tuple_items": {10: "PyTupleObject, ob_item"},
}
OPCODES = {
    "pops": "POP_TOP",
    "returns": "(INSTRUMENTED_)?RETURN_VALUE",
    "stores_name": "STORE_(NAME|GLOBAL)",
    "stores_local": "STORE_FAST(__.*)?",
    "stores_two_locals": "STORE_FAST_[A-Z]+_FAST",
}
PROGRAM = """
#define Py_BUILD_CORE
#include <Python.h>
#include <stddef.h>
#include <frameobject.h>
#if PY_MINOR_VERSION >= 14
#include <internal/pycore_interpframe.h>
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
  for (const struct python_call *call = layout->opcodes.calls; call->length; call++)
    for (int opcode = call->first; opcode <= call->last; opcode++)
      printf("%d %d\\n", opcode, call->length);
"""
ASK_DIS = "import dis, json; print(json.dumps(getattr(dis, '_all_opmap', dis.opmap)))"


def length_of_call(name, minor):
    has_no_cache = minor == 10 or "FUNCTION_EX" in name or (minor == 13 and name.endswith("CALL_KW"))
    return 1 if has_no_cache else 7 if name.startswith("PRECALL") else 5 if minor == 11 else 4


@each_python
def test_the_table(python, tmp_path):
    minor = int(python.name.partition(".")[2])
    lines = [PROGRAM]
    for field, members in FIELDS.items():
        member = members.get(max((since for since in members if since <= minor), default=None))
        lines.append(f"assert(layout->{field} == {f'offsetof({member})' if member else 0});")
    lines += [
        f'for (const uint8_t *o = layout->opcodes.{role}; *o; o++) printf("%d {role}\\n", *o);'
        for role in OPCODES
    ]
    headers = python.parents[1] / "include"
    includes = [f"-I{folder}" for folder in (harness.SOURCE, headers, headers / python.name)]
    built = harness.run(
        ["gcc", "-xc", "-", "-o", tmp_path / "check", *includes], input="\n".join([*lines, "}"])
    )
    assert built.returncode == 0, built.stderr
    checked = harness.run([tmp_path / "check"])
    assert checked.stderr == ""
    table = {int(opcode): role for opcode, role in map(str.split, checked.stdout.splitlines())}

    opcodes = json.loads(harness.run(harness.on("6", python, "-c", ASK_DIS)).stdout)
    # These call only Python's own functions.
    never_hip = "INTRINSIC|_1$|PRECALL_PYFUNC"
    for name, opcode in opcodes.items():
        if opcode < 256 and not re.search(never_hip, name):
            roles = [role for role, pattern in OPCODES.items() if re.fullmatch(pattern, name)]
            expected = str(length_of_call(name, minor)) if "CALL" in name else next(iter(roles), None)
            assert table.get(opcode) == expected, name
