"""What scripts/package writes, run outside the checkout by a user with no root, from a path with a space."""

import os
import re
import shutil
import tempfile
from pathlib import Path

import pytest
from support.harness import BUILD, SOURCE, checked, needs_micromamba, run
from support.programs import marked_line
from support.reports import read_report

pytestmark = needs_micromamba
PROGRAM = SOURCE / "tests/package/tolerant.c"
NO_ROOT = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"] if os.geteuid() == 0 else []
GLIBC = re.compile(r"ld-linux-x86-64\.so\.2|lib(c|m|dl|pthread|rt)\.so\.\d")


@pytest.fixture(scope="module")
def home():
    """Every user can read it, unlike pytest's own folders."""
    with tempfile.TemporaryDirectory() as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


@pytest.fixture(scope="module")
def tools(home):
    checked([SOURCE / "scripts/package", home], env={"BUILD_DIR": BUILD}, timeout=1200)
    compiler = re.search(r"CMAKE_C_COMPILER:\w+=(.*)", (BUILD / "portable/CMakeCache.txt").read_text())[1]
    return Path(compiler).parent


@pytest.fixture(scope="module", params=["archive", "wheel"])
def prefix(request, tools, home):
    folder = home / f"the {request.param}"
    if request.param == "wheel":
        (wheel,) = home.glob("hiperr-*-py3-none-manylinux_2_28_x86_64.whl")
        checked([tools / "python", "-m", "venv", "--without-pip", folder])
        checked([tools / "pip", "--python", folder / "bin/python", "install", "--no-index", wheel])
        return folder
    folder.mkdir()
    checked(["tar", "-xf", *home.glob("hiperr-*.tar.gz"), "-C", folder])
    (top,) = folder.iterdir()
    return top


@pytest.fixture(scope="module")
def old_system(tools, home):
    """A folder with glibc 2.28, HIP 6.3, and a program for them."""
    fetched = Path(checked([SOURCE / "scripts/fetch-old-system"], timeout=600).stdout.strip())
    folder = home / "old"
    shutil.copytree(fetched / "x86_64-conda-linux-gnu/sysroot/lib64", folder, ignore=all_but_glibc)
    needed = checked(["ldd", fetched / "lib/libamdhip64.so.6", fetched / "lib/libamd_comgr.so.2"]).stdout
    for library in {Path(path) for path in re.findall(rf"{re.escape(str(fetched))}/[^ :]+", needed)}:
        shutil.copy(library, folder)
    command = [tools / "x86_64-conda-linux-gnu-gcc", "-g", PROGRAM, "-o", folder / "tolerant"]
    checked([*command, folder / "libamdhip64.so.6", "-Wl,--allow-shlib-undefined"])
    return folder


def all_but_glibc(_, names):
    return [name for name in names if not GLIBC.fullmatch(name)]


def assert_the_main_job_runs(hiperr, program):
    def under(mode):
        return run([*hiperr, "run", "--soft-gpu", "--mode", mode, "--", *program], cwd="/")

    legacy, sticky = under("legacy"), under("sticky")
    assert (legacy.returncode, sticky.returncode) == (0, 1), legacy.stderr + sticky.stderr
    assert re.search(rf"left by hipMalloc\(16 TiB\) +{marked_line(PROGRAM, 'origin')}", sticky.stderr)


def binaries(prefix):
    files = [prefix / "bin/hiperr", *prefix.glob("lib/libhiperr*.so"), *prefix.glob("lib/hiperr/**/*.so*")]
    assert len(files) > 10
    return files


def test_it_needs_nothing_but_glibc_2_28(prefix):
    private = {file.name for file in prefix.glob("lib/hiperr/private/*")}
    for file in binaries(prefix):
        headers = checked(["objdump", "--private-headers", file]).stdout
        assert max(map(int, re.findall(r"GLIBC_2\.(\d+)", headers)), default=0) <= 28, file
        others = {name for name in re.findall(r"NEEDED +(\S+)", headers) if not GLIBC.fullmatch(name)}
        assert others <= (private if file.name in {"hiperr", *private} else set()), file
        for path in re.findall(r"R(?:UN)?PATH +(\S+)", headers):
            assert all(folder.startswith("$ORIGIN") for folder in path.split(":")), file


def test_the_main_job_runs_under_the_loader_of_glibc_2_28(prefix, old_system):
    loader = [old_system / "ld-linux-x86-64.so.2", "--library-path", old_system]
    assert "version 2.28" in checked([*loader, old_system / "libc.so.6"]).stdout
    assert_the_main_job_runs([*NO_ROOT, *loader, prefix / "bin/hiperr"], [*loader, old_system / "tolerant"])


@pytest.mark.skipif(
    "MINIMAL_ROOT" not in os.environ, reason="MINIMAL_ROOT names no root; see docs/dev/testing.md"
)
def test_the_main_job_runs_in_a_root_that_has_only_hip(prefix):
    root = Path(os.environ["MINIMAL_ROOT"])
    assert list(root.glob("usr/lib/*/libcapstone*")) == []
    with tempfile.TemporaryDirectory(dir=root / "opt", prefix="a path ") as folder:
        os.chmod(folder, 0o755)
        shutil.copytree(prefix, f"{folder}/tree", symlinks=True)
        checked(["gcc", "-g", PROGRAM, "-o", f"{folder}/tolerant", "-lamdhip64"])
        enter = ["unshare", "--mount", f"--mount-proc={root}/proc", "chroot", "--userspec=65534:65534", root]
        inside = "/" / Path(folder).relative_to(root)
        assert_the_main_job_runs([*enter, inside / "tree/bin/hiperr"], [inside / "tolerant"])


def test_its_libraries_do_not_reach_the_program(prefix):
    shown = checked([prefix / "bin/hiperr", "run", "--", "sh", "-c", "env; cat /proc/self/maps"]).stdout
    assert "libhiperr.so" in shown
    assert "hiperr/private" not in shown


def test_kernels_execute_on_its_software_gpu(prefix):
    result = checked(
        [prefix / "bin/hiperr", "run", "--soft-gpu", "--", BUILD / "kernels/out_of_memory", "--fixed"]
    )
    assert "[  PASSED  ] 1 test" in result.stdout
    assert "results are checked" in result.stdout


@pytest.mark.parametrize(
    ("mistake", "kind", "mark"), [("freed", "fault", "put"), ("race", "race", "rotate writes")]
)
def test_it_finds_a_kernels_mistake_at_its_line(mistake, kind, mark, prefix, tmp_path):
    options = ["--soft-gpu", "--races", "--json", tmp_path / "report.json"]
    process = run(
        [prefix / "bin/hiperr", "run", *options, "--", BUILD / "tests/faults/mistakes-O2", mistake], cwd="/"
    )
    assert read_report(tmp_path / "report.json").kinds == [kind], process.stderr
    assert marked_line(SOURCE / "tests/faults/kernels.hpp", mark) in process.stderr


def test_each_bundled_library_has_its_licence(prefix):
    notices = prefix / "share/doc/hiperr/third-party"
    packages = [line.split()[0] for line in (notices / "INDEX").read_text().splitlines()]
    assert {"elfutils", "libcapstone", "libglib", "libstdcxx"} <= set(packages)
    assert len(packages) + 1 >= len(list(prefix.glob("lib/hiperr/private/*")))  # elfutils has two
    assert [package for package in packages if not any((notices / package).iterdir())] == []
