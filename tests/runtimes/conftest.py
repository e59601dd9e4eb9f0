"""Programs that are linked with one real release, and that find it through an RPATH."""

import functools
from pathlib import Path

import pytest
from support.harness import checked, runtime_folder


class Releases:
    def __init__(self, folder):
        self.folder = folder
        self.rpath = folder / "lib"
        self.rpath.mkdir()
        for file in self.library("7").parent.glob("*.so.*"):
            (self.rpath / file.name).symlink_to(file)

    def library(self, release):
        return (runtime_folder(release) / "libamdhip64.so").resolve()

    def include(self, release):
        fetched = self.library("7").parents[3]
        return {"5": Path("/usr"), "6": fetched / "headers-6/usr", "7": fetched / "usr"}[release] / "include"

    @functools.cache  # noqa: B019 - it lives as long as the tests
    def build(self, source, release, *options):
        """The fetched releases need the fetched C library, so every program gets that."""
        output = self.folder / f"{source}-{release}-{len(list(self.folder.iterdir()))}"
        command = ["gcc", "-g", "-w", "-D__HIP_PLATFORM_AMD__", "-I", self.include(release), "-o", output]
        command += [
            Path(__file__).with_name(f"{source}.c"),
            *options,
            "-Wl,--no-as-needed",
            self.library(release),
        ]
        # LLVM's own RUNPATH would keep it from finding these.
        command += [self.rpath / name for name in ("libxml2.so.16", "libz3.so.4", "libzstd.so.1")]
        command += [f"-Wl,--allow-shlib-undefined,--disable-new-dtags,-rpath,{self.rpath}"]
        checked([*command, f"-Wl,--dynamic-linker={self.rpath}/ld-linux-x86-64.so.2"])
        return output


@pytest.fixture(scope="session")
def releases(tmp_path_factory):
    return Releases(tmp_path_factory.mktemp("programs"))
