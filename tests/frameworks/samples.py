"""Builds the samples of each framework as users do, and runs hiperr on them."""

import functools
import sys
import tempfile
from pathlib import Path

import pytest
from support import harness

HERE = harness.SOURCE / "tests/frameworks"
BUILT = tempfile.TemporaryDirectory()
CATCH2_3 = pytest.param("catch2-3", marks=harness.needs_micromamba)
PYTEST = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "-c", "/dev/null", f"--rootdir={HERE}"]


def compile_with(compiler, *arguments):
    harness.run([compiler, "-std=c++17", "-D__HIP_PLATFORM_AMD__", *arguments], check=True)


@functools.cache
def sources_and_libraries(framework):
    if framework == "googletest":
        return [HERE / "googletest.cpp", "-lgtest_main", "-lgtest"]
    if framework == "catch2-2":
        return [HERE / "catch2.cpp", "-lCatch2WithMain"]
    if framework == "catch2-3":
        fetch = 'source "$0"; mkdir -p "$(cache_folder)"; exec 9>"$(cache_folder)/catch2.lock"; flock 9; "$@"'
        command = ["bash", "-c", fetch, harness.SOURCE / "scripts/lib/conda.sh"]
        root = harness.run([*command, "conda_environment", "catch2", "catch2=3"], check=True).stdout.strip()
        libraries = [f"-L{root}/lib", f"-Wl,-rpath,{root}/lib", "-lCatch2Main", "-lCatch2"]
        return [HERE / "catch2.cpp", "-DCATCH2_3", f"-I{root}/include", *libraries]
    main = Path(BUILT.name, "doctest_main.o")
    header = "/usr/include/doctest/doctest.h"
    compile_with("g++", "-fPIC", "-DDOCTEST_CONFIG_IMPLEMENT_WITH_MAIN", "-xc++", "-c", header, "-o", main)
    return [HERE / "doctest.cpp", main]


@functools.cache
def program(framework, compiler="clang++", flags="-O2 -s"):
    path = Path(BUILT.name, "".join([framework, compiler, *flags.split()]))
    runtime = harness.runtime_folder("5") / "libamdhip64.so"
    compile_with(compiler, *flags.split(), *sources_and_libraries(framework), runtime, "-o", path)
    return path
