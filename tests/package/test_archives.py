"""The .deb and the .tar.gz, unpacked outside the checkout."""

import re

import pytest
from support.harness import BUILD, checked, run
from support.programs import allocations


@pytest.fixture(scope="module")
def packages(tmp_path_factory):
    folder = tmp_path_factory.mktemp("packages")
    checked(["cpack", "--config", BUILD / "CPackConfig.cmake", "-B", folder], cwd=folder)
    return {suffix: next(folder.glob(f"hiperr*{suffix}")) for suffix in (".deb", ".tar.gz")}


@pytest.fixture(params=[".deb", ".tar.gz"])
def prefix(request, packages, tmp_path):
    folder = tmp_path / "a path with spaces"
    folder.mkdir()
    if request.param == ".deb":
        checked(["dpkg-deb", "-x", packages[".deb"], folder])
    else:
        checked(["tar", "-xf", packages[".tar.gz"], "-C", folder])
    (top,) = folder.iterdir()
    return top


def test_the_main_job_runs(prefix):
    suite = ["--soft-gpu", "--", BUILD / "kernels/out_of_memory"]
    assert run([prefix / "bin/hiperr", "run", "--mode", "legacy", *suite], cwd="/").returncode == 0
    sticky = run([prefix / "bin/hiperr", "run", "--mode", "sticky", *suite], cwd="/")
    assert sticky.returncode == 1
    assert re.search(r"left by hipMalloc.*out_of_memory\.hip:\d+", sticky.stderr)


def test_the_library_works_without_the_launcher(prefix):
    # LD_PRELOAD cannot hold a space, but takes a relative path.
    settings = {"LD_PRELOAD": "./libhiperr.so", "HIPERR_MODE": "legacy"}
    assert run(allocations("stale"), cwd=prefix / "lib").returncode == 1
    assert run(allocations("stale"), cwd=prefix / "lib", env=settings).returncode == 0


def test_contents(prefix):
    expected = [
        "include/hiperr/check.h",
        "lib/cmake/hiperr/hiperrConfig.cmake",
        "lib/hiperr/libhiperr-hiprtc.so",
        "lib/hiperr/libhiperr-redirect.so",
        "lib/libhiperr-nvidia.so",
        "share/bash-completion/completions/hiperr",
        "share/doc/hiperr/LICENSE",
        "share/doc/hiperr/docs/ci.md",
        "share/man/man1/hiperr.1",
    ]
    assert [name for name in expected if not (prefix / name).is_file()] == []
    # The loader must never take the software GPU for the real one.
    assert list(prefix.glob("lib/libhsa*")) == []


def test_the_deb_depends_on_what_the_command_loads_and_not_on_rocm(packages):
    depends = checked(["dpkg-deb", "-f", packages[".deb"], "Depends"]).stdout
    for library in ("libc6", "libcapstone", "libdw", "libelf", "libglib2.0", "libjansson"):
        assert library in depends
    assert not re.search("hip|hsa|rocm", depends)
