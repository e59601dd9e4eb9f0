"""hiperr as another CMake project's dependency: installed, and fetched from git."""

import re
import shutil
from pathlib import Path

import pytest
from support.harness import BUILD, SOURCE, checked, run

EXAMPLE = SOURCE / "examples/compat-test"


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    checked(["cmake", "--install", BUILD, "--prefix", folder / "first"])
    return (folder / "first").rename(folder / "moved here")


@pytest.fixture(scope="module")
def git_url(tmp_path_factory):
    """A repository that holds the sources as they are now, committed or not."""
    folder = tmp_path_factory.mktemp("repository")
    shutil.copy(SOURCE / "CMakeLists.txt", folder)
    for name in ("bench", "cli", "cmake", "common", "include", "shim", "softgpu", "tests"):
        shutil.copytree(SOURCE / name, folder / name)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for command in ("init -b main", "add .", "commit -m sources"):
        checked([*git, *command.split()])
    return folder.as_uri()


def configure(folder, text, *options):
    (folder / "CMakeLists.txt").write_text(f"cmake_minimum_required(VERSION 3.21)\n{text}")
    return run(["cmake", "-S", folder, "-B", folder / "build", *options], {"CMAKE_GENERATOR": "Ninja"})


def build_and_test(build):
    checked(["cmake", "--build", build, "-j2"], timeout=500)
    output = run(["ctest", "--test-dir", build, "--output-on-failure"]).stdout
    return dict(re.findall(r"Test +#\d+: (.+?) \.+[ *]*(\w+)", output)), output


def cache_of(build):
    return dict(re.findall(r"^(\w+):\w+=(.*)$", (build / "CMakeCache.txt").read_text(), re.MULTILINE))


@pytest.mark.parametrize("route", ["installed", "git_url"])
def test_the_example_fails_until_it_is_fixed(route, request, tmp_path):
    variable = "CMAKE_PREFIX_PATH" if route == "installed" else "GIT_URL"
    hipcc = [
        f"-DCMAKE_CXX_COMPILER={cache_of(BUILD)['HIPERR_HIPCC']}",
        "-DCMAKE_CXX_FLAGS=--offload-arch=gfx90a",
    ]
    options = [f"-D{variable}={request.getfixturevalue(route)}", "-DSOFT_GPU=ON", *hipcc]
    options += ["-DCMAKE_BUILD_TYPE=Debug"]  # the quickest to build
    checked(["cmake", "-S", EXAMPLE, "-B", tmp_path, "-G", "Ninja", *options])
    outcomes, output = build_and_test(tmp_path)
    assert outcomes == {"saxpy.legacy": "Failed", "saxpy.sticky": "Failed"}
    assert re.search(r"left by hipMalloc.*saxpy\.cpp:\d+", output)

    checked(["cmake", tmp_path, "-DFIXED=ON"])
    assert build_and_test(tmp_path)[0] == {"saxpy.legacy": "Passed", "saxpy.sticky": "Passed"}


def test_a_subproject_leaves_its_parent_alone(git_url, tmp_path):
    parent = "project(parent C)\ninclude(CTest)\ninclude(FetchContent)\nfind_package(Git)\n"
    fetch = f"""FetchContent_Declare(hiperr GIT_REPOSITORY {git_url} GIT_TAG main)
                FetchContent_MakeAvailable(hiperr)"""
    build = tmp_path / "build"
    assert configure(tmp_path, parent).returncode == 0
    before = cache_of(build)
    assert configure(tmp_path, parent + fetch).returncode == 0

    changed = {name for name, value in cache_of(build).items() if before.get(name) != value}
    # The rest are hiperr's own, or CMake's notes on the tools that it found.
    harmless = r"(?i).*hiperr|_*CMAKE_ASM|FETCHCONTENT|_*PKG_?CONFIG|prefix_result|CMAKE_NUMBER_OF_MAKEFILES"
    assert [name for name in changed if not re.match(harmless, name)] == []
    assert "No tests were found" in run(["ctest", "--test-dir", build]).stderr
    assert list(build.rglob("CPack*")) == []
    checked(["cmake", "--install", build, "--prefix", tmp_path / "prefix"])
    assert not (tmp_path / "prefix").exists()


def test_a_parents_file_names_and_folders_do_not_move_the_libraries(tmp_path):
    text = f"""project(parent C)
        set(CMAKE_DEBUG_POSTFIX d)
        set(CMAKE_LIBRARY_OUTPUT_DIRECTORY_DEBUG elsewhere)
        add_subdirectory("{SOURCE}" h)
        file(GENERATE OUTPUT $<CONFIG> CONTENT "$<TARGET_FILE:hiperr::cli>;$<TARGET_FILE:hiperr::hiperr>")"""
    assert configure(tmp_path, text, "-G", "Ninja Multi-Config").returncode == 0
    files = (tmp_path / "build/Debug").read_text().split(";")
    assert files == [f"{tmp_path}/build/h/bin/hiperr", f"{tmp_path}/build/h/lib/libhiperr.so"]


def test_the_function_passes_on_what_it_is_given(installed, tmp_path):
    program = BUILD / "tests/cli/allocations"
    text = rf"""project(user NONE)
        find_package(hiperr REQUIRED)
        find_package(hiperr REQUIRED)
        enable_testing()
        hiperr_add_compat_test(NAME "its words" OPTIONS --soft-gpu WORKING_DIRECTORY /usr
          COMMAND sh -c [[test "$PWD $GIVEN $1" = "/usr yes a b"; test $? = 0 && "$0"]] {program} "a b"
          PROPERTIES ENVIRONMENT "OTHER=1;GIVEN=yes")
        hiperr_add_compat_test(NAME gated COMMAND later stale OPTIONS --soft-gpu)
        hiperr_add_compat_test(NAME unseen COMMAND true)
        add_executable(later IMPORTED)
        set_target_properties(later PROPERTIES IMPORTED_LOCATION {program})"""
    assert configure(tmp_path, text, f"-DCMAKE_PREFIX_PATH={installed}").stderr == ""
    outcomes, output = build_and_test(tmp_path / "build")
    expected = {"its words": "Passed", "gated": "Failed", "unseen": "Failed"}
    assert outcomes == {
        f"{name}.{rule}": expected[name] for name in expected for rule in ("legacy", "sticky")
    }
    assert output.count("stale hipErrorOutOfMemory") == 2


def test_the_function_refuses_a_wrong_call(installed, tmp_path):
    text = "project(user NONE)\nfind_package(hiperr REQUIRED)\nhiperr_add_compat_test(name program)"
    assert (
        "usage: hiperr_add_compat_test"
        in configure(tmp_path, text, f"-DCMAKE_PREFIX_PATH={installed}").stderr
    )


def configure_with_changed_module(folder, module, pattern, replacement):
    original = Path(checked(["pkg-config", "--variable=pcfiledir", module]).stdout.strip(), f"{module}.pc")
    (folder / original.name).write_text(re.sub(pattern, replacement, original.read_text()))
    command = ["cmake", "-S", SOURCE, "-B", folder / "build", "-DBUILD_TESTING=OFF"]
    return checked(command, env={"PKG_CONFIG_PATH": folder}).stdout


def test_cmake_says_what_is_too_old(tmp_path):
    said = configure_with_changed_module(tmp_path, "glib-2.0", "Version:.*", "Version: 2.50.3")
    assert "glib-2.0 2.50.3 is too old, as 2.56 or newer is needed" in said


def test_the_library_builds_where_a_dependency_of_the_command_is_broken(tmp_path):
    said = configure_with_changed_module(tmp_path, "jansson", "-ljansson", "-lm")
    assert "without the hiperr command" in said
    assert "a test program does not build" in said
    targets = checked(["cmake", "--build", tmp_path / "build", "--target", "help"]).stdout
    assert "hiperr_cli" not in targets
    checked(["cmake", "--build", tmp_path / "build", "--target", "hiperr_preload"], timeout=600)
    assert (tmp_path / "build/lib/libhiperr.so").is_file()


@pytest.mark.parametrize("without", ["pkg-config", "its modules"])
def test_the_library_is_configured_without_the_commands_dependencies(without, tmp_path):
    hidden = ["-DCMAKE_DISABLE_FIND_PACKAGE_PkgConfig=ON"] if without == "pkg-config" else []
    command = ["cmake", "-S", SOURCE, "-B", tmp_path, "-G", "Ninja", "-DBUILD_TESTING=OFF", *hidden]
    assert "without the hiperr command" in checked(command, env={"PKG_CONFIG_LIBDIR": tmp_path}).stdout
    assert "libhiperr.so" in checked(["ninja", "-C", tmp_path, "-t", "commands"]).stdout


@pytest.mark.parametrize(("system", "processor"), [("Linux", "aarch64"), ("FreeBSD", "amd64")])
def test_another_platform_is_refused(system, processor, tmp_path):
    target = [f"-DCMAKE_SYSTEM_NAME={system}", f"-DCMAKE_SYSTEM_PROCESSOR={processor}"]
    result = run(["cmake", "-S", SOURCE, "-B", tmp_path, *target])
    assert result.returncode != 0
    assert "supports only 64-bit Linux on x86-64 with glibc" in result.stderr
