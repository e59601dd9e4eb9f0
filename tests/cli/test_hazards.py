"""The ways in which a launcher fails to get its library into a program, a test for each."""

import shutil
from pathlib import Path

import pytest
from support.harness import BUILD, HIPERR, LIBRARY, checked, hiperr, run
from support.programs import allocations, compile_c
from support.reports import read_report

SHOW_PRELOAD = '#include <stdio.h>\n#include <stdlib.h>\nint main(void) { puts(getenv("LD_PRELOAD")); }'


def copy_tree(folder):
    for part in ("bin", "lib"):
        shutil.copytree(BUILD / part, folder / part)
    return folder / "bin/hiperr"


def preloads(*args, **options):
    return hiperr("run", *args, **options).stdout.strip().split(":")


def test_asan_link_order(tmp_path):
    """The program's own defaults hide the library's."""
    source = 'const char *__asan_default_options(void) { return ""; } int main(void) { return 7; }'
    program = compile_c(tmp_path / "program", source, "-fsanitize=address")
    assert "does not come first" in run([program], env={"LD_PRELOAD": LIBRARY, "ASAN_OPTIONS": ""}).stderr
    assert hiperr("run", program).returncode == 7
    shown = hiperr("run", "printenv", "ASAN_OPTIONS", env={"ASAN_OPTIONS": "exitcode=9"}).stdout
    assert shown == "exitcode=9:verify_asan_link_order=0\n"


@pytest.mark.parametrize("keep", [None, 0, 3000], ids=["absent", "empty", "truncated"])
def test_missing_preload(keep, tmp_path):
    launcher, library = copy_tree(tmp_path), tmp_path / "lib/libhiperr.so"
    library.unlink()
    if keep is not None:
        library.write_bytes(LIBRARY.read_bytes()[:keep])
    result = run([launcher, "run", "echo", "ran"])
    assert (result.returncode, result.stdout) == (125, "")
    assert f"cannot preload {library}" in result.stderr
    assert run([launcher, "doctor"]).returncode == 1


def test_gate_that_saw_nothing_fails():
    result = hiperr("run", "--error-exitcode", 3, "env", "-u", "LD_PRELOAD", *allocations("stale"))
    assert result.returncode == 125
    assert "no HIP call" in result.stderr


@pytest.mark.parametrize("name", ["with space", "with:colon", "$LIB"])
def test_path_with_a_space_or_colon(name, tmp_path):
    launcher, program = copy_tree(tmp_path / name), BUILD / "tests/cli/allocations"
    command = [launcher, "run", "--soft-gpu", "--error-exitcode", 3, program, "stale"]
    result = run(command, env={"TMPDIR": tmp_path / name})
    assert result.returncode == 3
    assert "ld.so" not in result.stderr


def test_launcher_reached_through_a_link(tmp_path):
    (tmp_path / "hiperr").symlink_to(HIPERR)
    assert str(LIBRARY) in checked([tmp_path / "hiperr", "run", "printenv", "LD_PRELOAD"]).stdout


def test_existing_ld_preload():
    theirs = {"LD_PRELOAD": f"libm.so.6 {LIBRARY}:libz.so.1", "ASAN_OPTIONS": "verify_asan_link_order=0"}
    entries = preloads("printenv", "LD_PRELOAD", env=theirs)
    assert [entry for entry in entries if "nvidia" not in entry] == [str(LIBRARY), "libm.so.6", "libz.so.1"]


def test_nested_launchers(tmp_path):
    inner = [copy_tree(tmp_path / "other"), "run", "--json", tmp_path / "inner", "--"]
    outer = ["run", "--mode", "sticky", "--json", tmp_path / "outer", "--"]
    assert hiperr(*outer, *inner, *allocations("stale", runtime="6")).returncode == 1
    for report in (tmp_path / "inner", tmp_path / "outer"):
        assert (read_report(report).kinds, read_report(report)["processes"]) == (["stale"], 1)
    shown = hiperr(*outer, *inner, "printenv", "LD_PRELOAD", "ASAN_OPTIONS").stdout
    assert (shown.count("libhiperr.so"), shown.count("verify_asan_link_order")) == (1, 1)


def test_static_link_is_named_when_no_call_is_seen(tmp_path):
    program = compile_c(tmp_path / "program", "int main(void) {}", "-static")
    assert "statically linked" in hiperr("run", program).stderr


@pytest.mark.parametrize(
    ("needed", "libraries"),
    [
        (["libamdhip64.so.7"], ["libhiperr.so"]),
        (["libcudart.so.12"], ["libhiperr-nvidia.so"]),
        (["libamdhip64.so.7", "libcudart.so.13"], ["libhiperr.so", "libhiperr-nvidia.so"]),
        ([], ["libhiperr.so", "libhiperr-nvidia.so"][: 1 + Path("/dev/nvidiactl").exists()]),
    ],
)
def test_the_library_is_picked_by_what_the_program_needs(needed, libraries, tmp_path):
    runtimes = [compile_c(tmp_path / name, "", "-shared", f"-Wl,-soname,{name}") for name in needed]
    program = compile_c(
        tmp_path / "program", SHOW_PRELOAD, f"-Wl,--no-as-needed,-rpath,{tmp_path}", *runtimes
    )
    assert [Path(entry).name for entry in preloads(program)] == libraries
