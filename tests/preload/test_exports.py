"""The library exports what the real runtimes do, and nothing else."""

import re

from support.harness import BUILD, LIBRARY, RUNTIMES, SOURCE, run, runtime_folder

TABLES = SOURCE / "common/tables"
LOADER = "dlsym dlvsym dlclose __asan_default_options hiperr_releases"
ENVIRONMENT = "setenv unsetenv putenv clearenv"
CHILDREN = (
    "execl execle execlp execv execve execveat execvp execvpe fexecve popen posix_spawn posix_spawnp system"
)
HOOKS = set(f"{LOADER} {ENVIRONMENT} {CHILDREN} abort _exit _Exit".split())


def exports(library):
    lines = run(["nm", "--dynamic", "--defined-only", library], check=True).stdout.splitlines()
    return {name for _, kind, name in map(str.split, lines) if kind != "A"}


def table(name):
    return set(re.findall(r"^[A-Z]+\((\w+)", (TABLES / name).read_text(), re.MULTILINE))


def test_no_export_is_missing_and_nothing_else_is_exported():
    real = {name.split("@")[0] for r in RUNTIMES for name in exports(runtime_folder(r) / "libamdhip64.so")}
    api = {name for name in real if re.match(r"(__|_Z\d+)?hip[A-Z]", name)}
    assert len(api) > 500
    # Ours carry no "@version" either: an export with the wrong version would be skipped in silence.
    assert exports(LIBRARY) == table("hip_functions.def") | HOOKS
    assert api - table("hip_unwrapped.def") <= table("hip_functions.def")


def test_unwrapped_exports_return_no_error_code():
    header = (runtime_folder("7") / "libamdhip64.so").resolve().parents[2] / "include/hip/hip_runtime_api.h"
    returning_errors = set(re.findall(r"\bhipError_t\s+(\w+)\s*\(", header.read_text()))
    assert "hipMalloc" in returning_errors
    assert not returning_errors & table("hip_unwrapped.def")


def test_nvidia_library_exports_its_table():
    assert exports(BUILD / "lib/libhiperr-nvidia.so") == table("cuda_functions.def") | HOOKS


def test_library_needs_only_the_c_library():
    needed = re.findall(r"\(NEEDED\).*\[(lib\w+)", run(["readelf", "-d", LIBRARY]).stdout)
    assert "libc" in needed
    assert set(needed) <= {"libc", "libdl", "libpthread"}
