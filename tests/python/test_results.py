"""What becomes of a result beyond the function that gets it."""

import pytest
from python.pythons import each_python, fetched, findings
from support import harness
from support.programs import build
from support.reports import watch

PRELUDE = """
import asyncio, ctypes
hip = ctypes.CDLL("libamdhip64.so.5")
async def gather(function):
    async def task():
        return function()
    return await asyncio.gather(task())
"""
STALE = "assert hip.hipSetDevice(9999) and not hip.hipSetDevice(0)\n"
SCRIPTS = {
    "through map": (STALE + "codes = []\ncodes.extend(map(lambda _: hip.hipGetLastError(), [0]))", ["stale"]),
    "through asyncio": (STALE + "print(asyncio.run(gather(hip.hipGetLastError)))", ["stale"]),
    "a failure through asyncio": (
        "assert asyncio.run(gather(lambda: hip.hipSetDevice(9999)))[0]\nhip.hipGetLastError()",
        [],
    ),
    "in another module": (STALE + "import reads\nprint(reads.status)", ["stale"]),
    "in a name that a function has": (
        STALE + "def show(): print(e)\ne = hip.hipGetLastError()\nshow()",
        ["stale"],
    ),
    "in a name that nothing reads": (STALE + "earlier = hip.hipGetLastError()\nprint(1)", []),
    "by a restype": (
        STALE + "hip.hipGetLastError.restype = lambda e: print(e)\nhip.hipGetLastError()",
        ["stale"],
    ),
    "far down a long script": (STALE + "print(end='')\n" * 2000 + "if hip.hipGetLastError(): pass", []),
    "by a test of its code": (
        "if hip.hipModuleLoad(ctypes.byref(ctypes.c_void_p()), b'empty') == 1: print(1)\n"
        "hip.hipGetLastError()",
        ["changed"],
    ),
}


@each_python
def test_each_script_gets_its_verdict(python, tmp_path):
    (tmp_path / "empty").touch()
    (tmp_path / "reads.py").write_text(f"{PRELUDE}status = hip.hipGetLastError()\n")
    commands = []
    for number, (name, (code, _)) in enumerate(SCRIPTS.items()):
        (tmp_path / f"script{number}.py").write_text(PRELUDE + code)
        command = ["env", f"PYTEST_CURRENT_TEST={name}", *harness.on("6", python, f"script{number}.py")]
        commands.append(harness.shell_words(command))
    process, document = watch("run", ["/bin/sh", "-ec", "\n".join(commands)], cwd=tmp_path)
    assert (process.returncode, document["gaps"]) == (0, [])
    found = {name: [f["kind"] for f in document["findings"] if name in f["tests"]] for name in SCRIPTS}
    assert found == {name: kinds for name, (_, kinds) in SCRIPTS.items()}


# As ctypes is in some builds of Python: with libffi linked in, and no name to tell so.
BINDING = """
#include <Python.h>
#include <ffi.h>

int hipGetLastError(void);

static PyObject *call(PyObject *Py_UNUSED(module), PyObject *Py_UNUSED(argument)) {
  ffi_cif interface;
  ffi_sarg result = 0;
  ffi_prep_cif(&interface, FFI_DEFAULT_ABI, 0, &ffi_type_sint, NULL);
  ffi_call(&interface, FFI_FN(hipGetLastError), &result, NULL);
  return PyLong_FromLong(result);
}

PyMODINIT_FUNC PyInit_own_ffi(void) {
  static PyMethodDef functions[] = {{"call", call, METH_NOARGS, NULL}, {NULL, NULL, 0, NULL}};
  static PyModuleDef module = {PyModuleDef_HEAD_INIT, .m_name = "own_ffi", .m_methods = functions};
  return PyModule_Create(&module);
}
"""


@pytest.mark.parametrize("python", fetched())
def test_libffi_is_known_wherever_it_is_linked(python, tmp_path):
    prefix = python.parents[1]
    (tmp_path / "own_ffi.c").write_text(BINDING)
    flags = ["-shared", "-fPIC", "-s", "-Wl,--exclude-libs,ALL", prefix / "lib/libffi.a"]
    includes = [f"-I{prefix}/include", f"-I{prefix}/include/{python.name}"]
    build(tmp_path / "own_ffi.so", tmp_path / "own_ffi.c", *includes, *flags)
    code = f"{PRELUDE}import own_ffi\n{STALE}own_ffi.call()\n{STALE}print(own_ffi.call())"
    [finding] = findings(python, "-c", code, cwd=tmp_path)
    assert (finding["kind"], finding["reader"]["handler"]["line"]) == ("stale", len(code.splitlines()))
