"""--runtime and compare --against, on programs that are linked with another real release."""

import os
import re
import shutil
import sys

import pytest
from support.harness import BUILD, HIPERR, checked, hiperr, on, release_of, run
from support.hiprtc import compile_kernels
from support.programs import compile_c
from support.reports import read_report

BOTH_NODES = "513 513 513 0\n1027 1027 1027 0\ncooperative 1, untouched\n"


def run_on(library, *arguments, **options):
    return hiperr("run", "--soft-gpu", "--runtime", library, *arguments, **options)


@pytest.fixture
def old(releases):
    return releases.build("old_program", "6")


@pytest.fixture(scope="module")
def kernel(tmp_path_factory):
    file = tmp_path_factory.mktemp("kernel") / "nothing.co"
    return compile_kernels('extern "C" __global__ void nothing() {}', "gfx90a", file)


def test_an_old_binary_fails_on_7_and_passes_there_under_legacy(releases, old, tmp_path):
    assert "(RPATH)" in checked(["readelf", "--dynamic", old]).stdout
    own = hiperr("run", "--soft-gpu", "--", old, "tolerate")
    native = run_on(releases.library("7"), "--json", tmp_path / "report", "--", old, "tolerate")
    legacy = run_on(releases.library("7"), "--mode", "legacy", "--", old, "tolerate")
    assert [(each.returncode, each.stdout.splitlines()[0]) for each in (own, native, legacy)] == [
        (0, "HIP 6, in 1 library"),
        (1, "HIP 7, in 1 library"),
        (0, "HIP 7, in 1 library"),
    ]
    assert read_report(tmp_path / "report").kinds == ["stale"]


@pytest.mark.parametrize(("linked", "chosen"), [("5", "6"), ("5", "7"), ("6", "6"), ("6", "5")])
def test_other_pairs_of_releases(releases, linked, chosen):
    result = run_on(releases.library(chosen), "--", releases.build("old_program", linked))
    assert (result.returncode, result.stdout) == (0, f"HIP {chosen}, in 1 library\n"), result.stderr


def test_children_use_it_too(releases, old):
    result = run_on(releases.library("7"), "--", "sh", "-c", '"$0" exec "$0"; true', old)
    assert result.stdout == "HIP 7, in 1 library\n"


def test_every_name_and_path_leads_to_the_one_library(releases, old):
    plugins = [releases.build("old_program", release, "-shared", "-fPIC") for release in ("5", "6")]
    names = [*plugins, "libamdhip64.so", releases.library("6"), "libamdhip64.so.7"]
    result = run_on(releases.library("7"), "--", old, "open", *names)
    assert (result.returncode, result.stdout) == (0, "HIP 7, in 1 library\n"), result.stderr


def test_a_program_with_a_sanitizer_starts(releases):
    program = releases.build("old_program", "6", "-fsanitize=address")
    result = run_on(releases.library("7"), "--", program, env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert (result.returncode, result.stdout) == (0, "HIP 7, in 1 library\n"), result.stderr


def test_the_users_own_size_of_static_tls_wins(releases, tmp_path):
    source = (
        '__attribute__((tls_model("initial-exec"))) __thread char big[20000]; char *get(void) { return big; }'
    )
    checked(["gcc", "-shared", "-fPIC", "-x", "c", "-", "-o", tmp_path / "libbig.so"], input=source)
    program = releases.build("old_program", "6", "-Wl,--no-as-needed", tmp_path / "libbig.so")
    larger = {"GLIBC_TUNABLES": "glibc.rtld.optional_static_tls=65536"}
    assert run_on(releases.library("7"), "--", program, env=larger).stdout == "HIP 7, in 1 library\n"


def test_hiprtc_is_found_where_it_moved_to(releases, old):
    result = run_on(releases.library("7"), "--", old, "hiprtc")
    assert (result.returncode, result.stdout) == (0, "HIP 7, in 1 library\nHIPRTC_SUCCESS\n"), result.stderr


def test_a_rocm_folder_brings_its_own_hsa_library(releases, old, tmp_path):
    """The software GPU stands for it, and the program would otherwise find the system's."""
    (tmp_path / "lib").mkdir()
    shutil.copy(releases.library("7"), tmp_path / "lib")
    command = ["run", "--runtime", tmp_path, "--", old, "pointer"]
    assert hiperr(*command).returncode != 0
    (tmp_path / "lib/libhsa-runtime64.so.1").symlink_to(BUILD / "lib/hiperr/softgpu/libhsa-runtime64.so.1")
    result = hiperr(*command)
    assert (result.returncode, result.stdout) == (0, "HIP 7, in 1 library\n"), result.stderr


def test_a_rocm_folder_without_hiprtc_refuses_it_by_name(releases, tmp_path):
    (tmp_path / "a rocm/lib").mkdir(parents=True)
    (tmp_path / "a rocm/lib/libamdhip64.so").symlink_to(
        shutil.copy(releases.library("7"), tmp_path / "a rocm/lib")
    )
    result = run_on(tmp_path / "a rocm", "--", releases.build("old_program", "6"), "hiprtc")
    assert result.returncode == 125
    assert "hiprtcCreateProgram moved from the HIP library to libhiprtc.so" in result.stderr


@pytest.mark.parametrize("lookup", [[], ["libamdhip64.so.6"]], ids=["linked", "dlsym"])
def test_changed_structures_are_converted(releases, kernel, lookup):
    command = [releases.build("graph_nodes", "6"), kernel, *lookup]
    assert hiperr("run", "--soft-gpu", "--", *command).stdout == BOTH_NODES
    assert run_on(releases.library("7"), "--", *command).stdout == BOTH_NODES


@pytest.mark.parametrize("route", ["path", "bundled"])
def test_a_name_without_a_number_stands_for_the_release_of_its_file(releases, kernel, route, tmp_path):
    """As in a Python wheel, whose libraries need plain libamdhip64.so."""
    plain = tmp_path / "libamdhip64.so"
    plain.symlink_to(releases.library("6"))
    old = releases.build("graph_nodes", "6", "-shared", "-fPIC", "-fvisibility=default").read_bytes()
    module = tmp_path / ("graph_nodes.so" if route == "bundled" else "elsewhere/graph_nodes.so")
    module.parent.mkdir(exist_ok=True)
    module.write_bytes(old.replace(b"libamdhip64.so.6\0", b"libamdhip64.so\0\0\0"))
    code = "from ctypes import *; import sys\n"
    code += "[*map(CDLL, sys.argv[2:])][-1].main(2, (c_char_p * 2)(None, sys.argv[1].encode()))"
    opened = [module] if route == "bundled" else [plain, module]
    result = run_on(releases.library("7"), "--", *on("6", sys.executable, "-c", code, kernel, *opened))
    assert result.stdout == BOTH_NODES, result.stderr


def test_a_program_of_the_same_release_is_left_alone(releases, kernel):
    assert (
        run_on(releases.library("7"), "--", releases.build("graph_nodes", "7"), kernel).stdout == BOTH_NODES
    )


@pytest.mark.parametrize(
    ("source", "linked", "chosen", "arguments", "reason"),
    [
        ("old_program", "5", "7", ["pointer"], "hipPointerGetAttributes was refused"),
        ("old_program", "5", "7", ["surface"], "hipDestroySurfaceObjectP13__hip_surface was refused"),
        ("graph_nodes", "7", "6", ["unused"], "this program was built for HIP 7, not 6"),
        ("graph_nodes", "6", "7", ["unused", "mixed"], "only a part of this process was built for HIP 6"),
    ],
)
def test_what_cannot_be_converted_is_refused_by_name(
    releases, source, linked, chosen, arguments, reason, tmp_path
):
    if "surface" in arguments and release_of("5") != "5.2":
        pytest.skip("HIP 5.7 no longer exports this function under its C++ name")
    if "mixed" in arguments:
        arguments = ["unused", releases.build(source, "7", "-shared", "-fPIC")]
    report = tmp_path / "report"
    result = run_on(
        releases.library(chosen), "--json", report, "--", releases.build(source, linked), *arguments
    )
    assert result.returncode == 1
    (gap,) = read_report(report)["gaps"]
    assert gap["cause"] == "refused"
    assert reason in gap["message"]


def test_compare_against_runs_on_both_releases(releases, old):
    compare = ["compare", "--soft-gpu", "--against", releases.library("7"), "--", old]
    differing, same = hiperr(*compare, "tolerate"), hiperr(*compare)
    assert (differing.returncode, same.returncode) == (1, 0), differing.stderr + same.stderr
    assert same.stdout == "HIP 6, in 1 library\nHIP 7, in 1 library\n"
    assert "stale hipErrorOutOfMemory" in differing.stderr


def test_explore_takes_it(releases, old):
    result = hiperr("explore", "--soft-gpu", "--runtime", releases.library("7"), "--", old, "pointer")
    assert "HIP 7, in 1 library" in result.stdout
    assert "1 of 1 allocation site" in result.stderr


def test_a_wrong_path_is_refused_before_the_command_runs(releases, tmp_path):
    for path, reason in [
        (tmp_path / "absent", "No such file"),
        (tmp_path, "there is no libamdhip64.so in"),
        (HIPERR, "is not AMD's HIP library"),
        (releases.library("7").parent, "holds several HIP libraries"),
    ]:
        result = run([HIPERR, "run", "--runtime", path, "--", "echo", "ran"])
        assert (result.returncode, result.stdout) == (125, "")
        assert reason in result.stderr


def test_hard_links_and_copies_are_one_library(releases, old, tmp_path):
    library = shutil.copy(releases.library("7"), tmp_path)
    os.link(library, tmp_path / "libamdhip64.so")
    shutil.copy(library, tmp_path / "libamdhip64.so.7")
    assert run_on(tmp_path, "--", old).stdout == "HIP 7, in 1 library\n"


def test_a_wheels_hsa_and_comgr_give_way_to_the_chosen_releases(tmp_path):
    """A wheel's libraries need them by names without a number. All files here are stand-ins."""
    names = {"libhsa-runtime64.so": "libhsa-runtime64.so.1", "libamd_comgr.so": "libamd_comgr.so.3"}
    empty = compile_c(tmp_path / "empty", "", "-shared")
    for folder, files in {"wheel": [*names, "libamd_comgr.so.2"], "rocm": names.values()}.items():
        (tmp_path / folder).mkdir()
        for name in files:
            shutil.copy(empty, tmp_path / folder / name)
    compile_c(tmp_path / "rocm/libamdhip64.so.7", "void __hipRegisterFatBinary(void) {}", "-shared")
    flags = [f"-L{tmp_path}/wheel", f"-Wl,--no-as-needed,-rpath,{tmp_path}/wheel", "-l:libamd_comgr.so.2"]
    program = compile_c(tmp_path / "program", "int main(void) {}", *flags, "-lhsa-runtime64", "-lamd_comgr")
    result = hiperr("run", "--runtime", tmp_path / "rocm", "env", "LD_TRACE_LOADED_OBJECTS=1", program)
    loaded = re.findall(rf"{tmp_path}/(\S+)", result.stdout)
    assert loaded == ["wheel/libamd_comgr.so.2", *(f"rocm/{name}" for name in names.values())]


def test_a_release_brings_its_newer_cxx_library(tmp_path):
    """As conda-forge's does. The files are stand-ins, and the program alone would find the system's."""
    (tmp_path / "versions").write_text("GLIBCXX_3.4.99 { *; };")
    flags = ["-shared", f"-Wl,-soname,libstdc++.so.6,--version-script,{tmp_path}/versions"]
    newer = compile_c(tmp_path / "libstdc++.so.6.0.99", "void newer(void) {}", *flags)
    (tmp_path / "libstdc++.so.6").symlink_to(newer)
    source = "void newer(void); void __hipRegisterFatBinary(void) { newer(); }"
    runtime = compile_c(tmp_path / "libamdhip64.so.6", source, "-shared", "-Wl,-rpath,$ORIGIN", newer)
    source = 'int puts(const char *); int main(void) { puts("started"); }'
    program = compile_c(tmp_path / "program", source, "-Wl,--no-as-needed", "-lstdc++", "-lamdhip64")
    assert hiperr("run", "--runtime", runtime, program).stdout == "started\n"
    assert hiperr("doctor", "--runtime", runtime, program).returncode == 0
    (tmp_path / "libstdc++.so.6").rename(tmp_path / "hidden")
    assert "GLIBCXX_3.4.99' not found" in hiperr("doctor", "--runtime", runtime, program).stdout
