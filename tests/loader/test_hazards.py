"""The ways in which interposers break, a test for each. Those of the launcher are in tests/cli."""

import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from support.harness import (
    BUILD,
    LIBRARY,
    REFERENCES,
    answers,
    each_build_type,
    on,
    preloaded,
    run,
    script,
    variant,
)
from support.programs import compile_c
from support.reports import report

HERE = BUILD / "tests/loader"
STICKY = preloaded(mode="sticky", log="off")
LEGACY = preloaded(mode="legacy", log="off")


def with_preloads(env, *libraries):
    return env | {"LD_PRELOAD": " ".join(map(str, libraries))}


def test_constructor_calls_hip_before_ours_has_run():
    command = on("6", "/bin/true")
    command[1:1] = ["--preload", f"{LIBRARY} {HERE}/libconstructor.so"]
    assert answers(run(command, {"HIPERR_MODE": "sticky"})) == [101]


def test_runtime_loaded_local_stays_usable_after_its_plugin_is_unloaded():
    code = """
    for _ in range(3):
        p = plugin(); p.oom(); p.ok(); answer(p.get())
        libc.dlclose(c_void_p(p._handle))
    """
    assert answers(script("6", code, STICKY)) == [2, 2, 2]


def test_no_runtime_is_an_error_and_the_miss_is_not_cached():
    code = """
    early = plugin("libruntimeless.so", os.RTLD_LAZY)
    answer(early.ok(), early.get(), early.ok())
    CDLL(hip.name)
    answer(early.oom(), early.ok(), early.get())
    """
    result = script("6", code, STICKY)
    assert answers(result) == [801, 801, 801, 2, 0, 2]
    assert result.stderr.count("hipGetDevice was refused: no runtime is loaded") == 1


def test_failed_lookup_is_not_substituted():
    code = """
    ok()
    answer(libc.dlsym(c_void_p(CDLL("libm.so.6")._handle), b"hipMalloc"))
    answer(libc.dlvsym(c_void_p(hip._handle), b"hipMalloc", b"hip_99"))
    """
    assert answers(script("7", code, STICKY)) == [None, None]


@each_build_type
@pytest.mark.parametrize("order", [1, -1])
def test_dlsym_hook_keeps_rtld_next_of_another_preload(build, order):
    env = with_preloads({}, *[variant(build), HERE / "libtracer.so"][::order])
    code = "answer(os.getppid(), c_int.in_dll(libc, 'traced_calls').value)"
    assert answers(script("7", code, env)) == [os.getpid(), 1]


@pytest.mark.parametrize("order", [1, -1])
def test_other_preloads_stay_in_the_chain(order):
    env = with_preloads(LEGACY, *[LIBRARY, HERE / "libtracer.so"][::order])
    code = """
    p = plugin(); p.oom()
    calls = c_int.in_dll(libc, "traced_calls")
    before = calls.value
    p.ok()
    answer(p.get(), calls.value - before)
    """
    assert answers(script("7", code, env)) == [0, 1]


def test_hipGetProcAddress_of_a_renamed_function():
    code = """
    address = c_void_p()
    assert hip.hipGetProcAddress(b"hipGetDeviceProperties", byref(address), 600, c_size_t(0), None) == 0
    CFUNCTYPE(c_int, c_void_p, c_int)(address.value)(ctypes.create_string_buffer(4096), 0)
    """
    log = script("7", code, preloaded(log="calls")).stderr
    assert "hipGetDevicePropertiesR0600 = hipSuccess" in log


def test_no_signal_handler_is_installed():
    code = "oom(); ok(); get(); answer([line for line in open('/proc/self/status') if 'SigCgt' in line])"
    assert answers(script("7", code, STICKY)) == answers(script("7", code))


def test_deepbind_plugin_is_pointed_out_and_its_failure_is_passed_on():
    code = """
    CDLL(hip.name)
    p = plugin(mode=os.RTLD_DEEPBIND | os.RTLD_NOW)
    ok(); p.oom(); answer(get(), get())
    p.oom(); ok(); answer(get())
    """
    for env, after_a_success in (STICKY, 2), (LEGACY, 0):
        result = script("7", code, env)
        assert answers(result) == [2, 0, after_a_success]
        assert result.stderr.count("libplugin.so calls the runtime directly, as after RTLD_DEEPBIND") == 1


@pytest.fixture
def plugin_of_hip_6(tmp_path):
    path = tmp_path / "libplugin.so"
    path.write_bytes((HERE / "libplugin.so").read_bytes().replace(b"libamdhip64.so.5", b"libamdhip64.so.6"))
    return path


@pytest.mark.parametrize("between", ["", "libc.dlclose(c_void_p(first._handle))"])
def test_two_copies_of_the_runtime_each_get_their_own_calls(plugin_of_hip_6, between):
    code = f"""
    first = plugin(); answer(first.major_version()); {between}
    second = CDLL("{plugin_of_hip_6}"); answer(second.major_version())
    answer(plugin().major_version(), second.major_version())
    oom(); second.ok(); answer(peek(), second.get())
    """
    result = script("7", code, LEGACY)
    assert answers(result) == [7, 6, 7, 6, 2, 0]
    assert len(re.findall(r"two copies of the runtime; calls to \S+so\.6", result.stderr)) == 1


def test_two_copies_refuse_a_call_that_could_be_for_either(plugin_of_hip_6):
    result = script("7", f"plugin().oom(); answer(CDLL('{plugin_of_hip_6}').get_by_tail_call())", STICKY)
    assert answers(result) == [801]
    assert "several copies of the runtime are loaded" in result.stderr


def test_two_copies_of_which_one_is_global_bind_as_without_us(plugin_of_hip_6):
    code = f"CDLL(hip.name, ctypes.RTLD_GLOBAL); answer(CDLL('{plugin_of_hip_6}').major_version())"
    assert answers(script("7", code, STICKY)) == answers(script("7", code)) == [7]


def test_feature_probe_finds_only_what_the_runtime_has():
    code = """
    answer(hasattr(libc, "hipMalloc"))
    CDLL(hip.name, ctypes.RTLD_GLOBAL)
    answer(hasattr(libc, "hipMalloc"), hasattr(libc, "hipLibraryUnload"), hasattr(hip, "hipLibraryUnload"))
    """
    assert answers(script("6", code, STICKY)) == answers(script("6", code)) == [False, True, False, False]


def test_function_that_the_runtime_lacks_is_not_supported(tmp_path):
    source = tmp_path / "weak.c"
    source.write_text(
        "int hipLibraryUnload(long) __attribute__((weak)); int f() { return hipLibraryUnload(0); }"
    )
    run(["cc", "-shared", "-fPIC", source, "-o", tmp_path / "weak.so"], check=True)
    assert answers(script("6", f"ok(); answer(CDLL('{tmp_path}/weak.so').f(), get())", STICKY)) == [801, 0]


def test_function_that_the_table_lacks_is_named_once():
    assert run([HERE / "mock_client"], STICKY).stderr.count("hipTeleport is newer than this hiperr") == 1


@pytest.mark.parametrize("log", ["off", "calls"])
def test_arguments_pass_through_intact(log):
    bare = run([HERE / "mock_client"])
    wrapped = run([HERE / "mock_client"], preloaded(log=log))
    assert "0x1 2 3 4 5 6 7 0x8 9 0xa" in bare.stdout
    assert (wrapped.stdout, wrapped.returncode) == (bare.stdout, bare.returncode)


@pytest.mark.parametrize("runtime", REFERENCES)
def test_pending_dlerror_survives_the_first_call(runtime):
    code = "answer(plugin().dlerror_survives_the_first_call())"
    assert answers(script(runtime, code, STICKY)) == answers(script(runtime, code)) == [1]


def test_errno_is_as_the_real_call_left_it(tmp_path):
    code = """
    ok()
    for step in oom, ok, peek, get:
        ctypes.set_errno(1234); step(); answer(ctypes.get_errno())
    """
    env = preloaded(mode="sticky", log="calls", log_file="/dev/full", record_dir=tmp_path)
    assert answers(script("7", code, env)) == answers(script("7", code))


@pytest.mark.parametrize("log", ["off", "calls"])
@pytest.mark.parametrize("way", ["exception", "longjmp", "cancellation", "callback"])
def test_exception_longjmp_cancellation_or_callback_crosses_a_wrapper(way, log):
    assert answers(run(on("6", "tests/loader/crossings", way), preloaded(mode="sticky", log=log))) == [101]


def test_runtime_calling_its_own_exports_is_not_counted():
    # An allocation that exhausts the device makes the runtime call hipMemGetInfo.
    code = "malloc(600 * MiB); answer(malloc(600 * MiB)[0], hip.hipMemGetInfo(None, None))"
    result = script("6", code, preloaded(log="calls", fail="hipMemGetInfo:1@1"))
    assert answers(result) == [2, 1]
    assert re.findall(r"]: (\w+)", result.stderr) == ["hipMalloc", "hipMalloc", "hipMemGetInfo"]


def test_program_started_through_the_loader_is_named_from_the_mappings():
    assert " at linked-now-O2+0x" in run(on("7", "tests/loader/linked-now-O2"), preloaded()).stderr


def test_module_unloaded_before_the_read_is_still_named():
    code = "ok(); p = plugin(); p.oom(); libc.dlclose(c_void_p(p._handle)); ok(); get()"
    assert re.search(
        r"left by hipMalloc\S* bytes\) at libplugin\.so\+0x", script("7", code, preloaded()).stderr
    )


@pytest.mark.parametrize(
    "command",
    [
        ["bash", "-c", "echo $(seq 3 | sort -r); exit 3"],
        [sys.executable, "-c", "import ctypes, sqlite3, ssl, zlib; print(ctypes.CDLL(None).abs(-2))"],
        ["cmake", "-E", "capabilities"],
        ["gcc", "-O2", "-S", "-o", "-", "-x", "c", "/dev/null"],
    ],
    ids=["bash", "python", "cmake", "gcc"],
)
def test_process_that_never_calls_hip_is_unchanged_prints_nothing_and_writes_no_file(command, tmp_path):
    env = preloaded(log="calls", log_file=tmp_path / "log", record_dir=tmp_path / "records", typo="1")
    bare, wrapped = run(command), run(command, with_preloads(env, LIBRARY, BUILD / "lib/libhiperr-nvidia.so"))
    assert bare.stdout
    assert (wrapped.returncode, wrapped.stdout, wrapped.stderr) == (bare.returncode, bare.stdout, bare.stderr)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("runtime", REFERENCES)
def test_both_libraries_can_be_preloaded_together(runtime):
    for mode, expected in (STICKY, 2), (LEGACY, 0):
        env = with_preloads(mode, BUILD / "lib/libhiperr-nvidia.so", LIBRARY)
        assert answers(script(runtime, "oom(); ok(); answer(get())", env)) == [expected]


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can make a setuid program for another user")
def test_setuid_program_ignores_the_settings():
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        os.chmod(folder, 0o755)
        library, program = shutil.copy(LIBRARY, folder), Path(folder, "program")
        link = [f"-Wl,--no-as-needed,-rpath,{folder}", library]
        run(["cc", "-x", "c", "-", "-x", "none", *link, "-o", program], input="int main() {}")
        assert run([program], {"HIPERR_MODE": "wrong"}).returncode == 125
        os.chown(program, 65534, 65534)
        program.chmod(0o4755)
        assert run([program], {"HIPERR_MODE": "wrong"}).returncode == 0


def test_tools_that_search_the_mappings_find_only_the_runtime():
    code = "ok(); answer(*{line.split()[-1] for line in open('/proc/self/maps') if 'libamdhip64' in line})"
    assert answers(script("7", code, STICKY)) == answers(script("7", code))


DLMOPEN = (
    f"libc.dlmopen.restype = c_void_p; other = libc.dlmopen(ctypes.c_long(-1), b'{HERE}/libplugin.so', 2)"
)


@pytest.mark.parametrize(
    ("code", "later_preload", "causes"),
    [
        ("plugin().get_by_next_lookup()", "", ["direct-lookup"]),
        ("ok()", HERE / "libtracer.so", ["direct-lookup"]),
        ("plugin().ok()", HERE / "libtracer.so", []),
        (f"{DLMOPEN}; libc.dlsym(c_void_p(other), b'ok'); os._exit(0)", "", ["namespace"]),
        (DLMOPEN, "", ["namespace"]),
    ],
    ids=["RTLD_NEXT", "past a later preload", "by a later preload", "dlmopen and dlsym", "dlmopen and exit"],
)
def test_a_way_around_the_library_is_a_gap(code, later_preload, causes, tmp_path):
    env = preloaded(record_dir=tmp_path) | {"LD_PRELOAD": f"{LIBRARY} {later_preload}"}
    assert answers(script("7", f"get(); {code}", env)) == []
    assert report(tmp_path)[1].causes == causes


def test_a_module_that_looks_up_nvidias_driver_is_noted_for_the_launcher(tmp_path):
    """That is what a static CUDA runtime does."""
    source = '#include <dlfcn.h>\nint start(void) { return dlsym(0, "cuGetProcAddress_v2") != 0; }'
    module = compile_c(tmp_path / "extension.so", source, "-shared", "-fPIC")
    env = preloaded(record_dir=tmp_path) | {"LD_PRELOAD": BUILD / "lib/libhiperr-nvidia.so"}
    run([sys.executable, "-c", f"import ctypes; ctypes.CDLL('{module}').start()"], env, check=True)
    [notes] = tmp_path.glob("*.children")
    assert notes.read_text() == f"R\0P{module}\0"
