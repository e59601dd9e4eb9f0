"""Builds the samples of each framework as users do, and runs hiperr on them."""

import fcntl
import functools
import os
import sys
import zlib

import pytest
from support import harness

HERE = harness.SOURCE / "tests/frameworks"
BUILT = harness.BUILD / "tests/frameworks/samples"
CATCH2_3 = pytest.param("catch2-3", marks=harness.needs_micromamba)
PYTEST = [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "-c", "/dev/null", f"--rootdir={HERE}"]


def built(name, compiler, *arguments):
    """Compiles once for all test files, and again when a sample or the arguments have changed."""
    samples = [path.read_bytes() for path in sorted(HERE.glob("*.?pp"))]
    path = BUILT / f"{name}-{zlib.crc32(repr([compiler, arguments, samples]).encode()):08x}"
    BUILT.mkdir(exist_ok=True)
    with open(f"{path}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not path.exists():
            harness.checked(
                [compiler, "-std=c++17", "-D__HIP_PLATFORM_AMD__", *arguments, "-o", f"{path}.new"],
                timeout=600,
            )
            os.rename(f"{path}.new", path)
    return path


@functools.cache
def sources_and_libraries(framework):
    if framework == "googletest":
        return [HERE / "googletest.cpp", "-lgtest_main", "-lgtest"]
    if framework == "catch2-debian":  # 2.13 on Debian 12, and 3.7 on Debian 13
        is_2 = os.path.exists("/usr/include/catch2/catch.hpp")
        return [HERE / "catch2.cpp", *(["-lCatch2WithMain"] if is_2 else ["-lCatch2Main", "-lCatch2"])]
    if framework == "catch2-3":
        fetch = 'source "$0"; mkdir -p "$(cache_folder)"; exec 9>"$(cache_folder)/catch2.lock"; flock 9; "$@"'
        command = ["bash", "-c", fetch, harness.SOURCE / "scripts/lib/conda.sh"]
        root = harness.run([*command, "conda_environment", "catch2", "catch2=3"], check=True).stdout.strip()
        libraries = [f"-L{root}/lib", f"-Wl,-rpath,{root}/lib", "-lCatch2Main", "-lCatch2"]
        return [HERE / "catch2.cpp", f"-I{root}/include", *libraries]
    header = "/usr/include/doctest/doctest.h"
    main = built(
        "doctest_main", "clang++", "-fPIC", "-DDOCTEST_CONFIG_IMPLEMENT_WITH_MAIN", "-xc++", "-c", header
    )
    return [HERE / "doctest.cpp", main]


def program(framework, compiler="clang++", flags="-O2 -s"):
    runtime = harness.runtime_folder("5") / "libamdhip64.so"
    return built(framework, compiler, *flags.split(), *sources_and_libraries(framework), runtime)
