"""Every route to HIP gives the chosen mode's answer, in each type of build of the library."""

import pytest
from support.harness import (
    BUILD,
    answers,
    each_build_type,
    on,
    preloaded,
    run,
    runtime_folder,
    script,
    variant,
)

# Each release runs under the other's rule, so a route that goes around the library gives the wrong answer.
pytestmark = [
    each_build_type,
    pytest.mark.parametrize(("runtime", "mode", "expected"), [("6", "sticky", 2), ("7", "legacy", 0)]),
]

THROUGH_ADDRESSES = """
    def call(name, *arguments):
        return CFUNCTYPE(c_int, *[c_size_t] * len(arguments))(find(name.encode()))(*arguments)

    output = c_void_p()
    assert call("hipMalloc", ctypes.addressof(output), 1 << 40) == 2
    assert call("hipGetDevice", ctypes.addressof(output)) == 0
    answer(call("hipGetLastError"))
"""

SCRIPTS = {
    "ctypes": "oom(); ok(); answer(get())",
    "dlsym_default": """
    CDLL(hip.name, ctypes.RTLD_GLOBAL)
    find = lambda name: libc.dlsym(None, name)"""
    + THROUGH_ADDRESSES,
    "dlvsym": """
    find = lambda name: libc.dlvsym(c_void_p(hip._handle), name, b"hip_4.2")"""
    + THROUGH_ADDRESSES,
    "hipGetProcAddress": """
    def find(name):
        address = c_void_p()
        assert hip.hipGetProcAddress(name, byref(address), 600, c_size_t(0), None) == 0
        return address.value
    find = {name: find(name) for name in (b"hipMalloc", b"hipGetDevice", b"hipGetLastError")}.get"""
    + THROUGH_ADDRESSES,
    "local_plugin": "p = plugin(); p.oom(); p.ok(); answer(p.get())",
    "tail_call_in_a_plugin": "p = plugin(); p.oom(); p.ok(); answer(p.get_by_tail_call())",
    "dlsym_default_in_a_plugin": "p = plugin(); p.oom(); p.ok(); answer(p.get_by_default_lookup(None))",
    "dlvsym_in_a_plugin": "p = plugin(); p.oom(); p.ok(); answer(p.get_by_default_lookup(b'hip_4.2'))",
    "plugin_and_ctypes_mixed": "p = plugin(); p.oom(); ok(); answer(get())",
}


def environment(build, mode):
    return preloaded(mode=mode) | {"LD_PRELOAD": variant(build)}


@pytest.mark.parametrize("level", ["O0", "O2"])
@pytest.mark.parametrize("linking", ["lazy", "now", "no-plt", "no-pie"])
def test_linked(build, runtime, mode, expected, linking, level):
    result = run(on(runtime, f"tests/loader/linked-{linking}-{level}"), environment(build, mode))
    assert answers(result) == [expected] * 3


@pytest.mark.parametrize("route", SCRIPTS)
def test_loaded(build, runtime, mode, expected, route):
    assert answers(script(runtime, SCRIPTS[route], environment(build, mode))) == [expected]


def test_hipGetDriverEntryPoint(build, runtime, mode, expected):
    code = """
    if not hasattr(hip, "hipGetDriverEntryPoint"):
        answer("absent")
        raise SystemExit
    def find(name):
        address = c_void_p()
        assert hip.hipGetDriverEntryPoint(name, byref(address), c_size_t(0), byref(c_int())) == 0
        return address.value
    find = {name: find(name) for name in (b"hipMalloc", b"hipGetDevice", b"hipGetLastError")}.get"""
    result = script(runtime, code + THROUGH_ADDRESSES, environment(build, mode))
    assert answers(result) == [expected if runtime == "7" else "absent"]


def test_runtime_bundled_under_another_soname(build, runtime, mode, expected, tmp_path):
    library = (runtime_folder(runtime) / "libamdhip64.so").read_bytes()
    renamed = library.replace(b"libamdhip64.so.%s\0" % runtime.encode(), b"libbundled1.so.5\0")
    (tmp_path / "libbundled1.so.5").write_bytes(renamed)
    client = (BUILD / "tests/loader/libplugin.so").read_bytes()
    (tmp_path / "client.so").write_bytes(client.replace(b"libamdhip64.so.5", b"libbundled1.so.5"))
    code = f"""
    CDLL("{tmp_path}/libbundled1.so.5")
    p = CDLL("{tmp_path}/client.so")
    p.oom(); p.ok()
    answer(p.get(), "libamdhip64" in open("/proc/self/maps").read())
    """
    assert answers(script(runtime, code, environment(build, mode))) == [expected, False]
