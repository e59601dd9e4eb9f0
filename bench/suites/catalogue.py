"""The suites: which of Debian's packages each needs, and how its programs are started."""

import mmap
import random
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench.suites.programs import BackendOps, GoogleTest, Program

LIBRARIES = "usr/lib/x86_64-linux-gnu"
# These need textures or a buffer of 4 GiB, and fail where they should ask the card and skip.
LEFT_OUT = re.compile(r"^test_texture_|\.TestTex|RocprimDeviceRadixSort\.SortKeysOver4G")


def pinned(version: str, *packages: str) -> list[str]:
    return [f"{package}={version}-*" for package in packages]


# The packages that are unpacked into each folder of the cache.
FOLDERS = {
    "libraries": [
        *("libroctx64-4", "librocm-smi64-1", "librocm-smi64-7", "libdrm2", "libdrm-amdgpu1", "libhipblas2"),
        *("libopenblas0-serial", "libgfortran5", "libquadmath0", "libfftw3-double3", "libfftw3-single3"),
        *("libfmt11", "libsqlite3-0", "libgomp1"),
    ],
    # hipRTC 6.4 cannot compile with a later one.
    "comgr-7.0.2": [*pinned("7.0.2+dfsg", "libamd-comgr3"), "libllvm21"],
    "rocprim-6.4.3": pinned("6.4.3", "librocprim-tests"),
    "rocprim-7.2.4": pinned("7.2.4", "librocprim-tests"),
    "hipcub-6.4.3": pinned("6.4.3", "libhipcub-tests"),
    "rocrand-6.4.3": pinned("6.4.3", "librocrand1-tests", "librocrand1"),
    "rocrand-7.2.4": pinned("7.2.4", "librocrand1-tests", "librocrand1"),
    "rocblas-6.4.4": pinned("6.4.4", "librocblas4", "librocblas4-tests", "librocblas4-tests-data"),
    "rocblas-7.2.4": pinned("7.2.4", "librocblas5", "librocblas5-tests", "librocblas5-tests-data"),
    "rocsolver-6.4.3": pinned("6.4.3", "librocsolver0", "librocsolver0-tests"),
    "rocsparse-6.4.3": pinned("6.4.3", "librocsparse1", "librocsparse1-tests", "librocsparse1-tests-data"),
    "rocfft-6.4.3": pinned("6.4.3", "librocfft0", "librocfft0-tests"),
    "llama.cpp-0.7.0": [
        *pinned("1:0.7.0+dfsg", "llama.cpp-tests"),
        *pinned("0.27.0", "libggml0", "libggml0-backend-hip"),
    ],
}


@dataclass
class Setup:
    """What a suite's programs are made from."""

    folders: list[Path]  # its own first
    loader: list[str]  # starts a program on its HIP release
    work: Path  # for the files that it needs
    seed: int

    def find(self, pattern: str) -> list[Path]:
        return [path for folder in self.folders for path in sorted(folder.glob(pattern))]

    def command(self, program: Path, *arguments: object, **variables: object) -> list[str]:
        # Idle OpenMP threads would spin, on the test's processor time.
        variables |= {"OMP_WAIT_POLICY": "passive"}
        for kernels in self.find(f"{LIBRARIES}/rocblas/*/library"):
            variables["ROCBLAS_TENSILE_LIBPATH"] = kernels
        settings = [f"{name}={value}" for name, value in variables.items()]
        return ["env", "-C", str(self.work), *settings, *self.loader, str(program), *map(str, arguments)]

    def program(self, name: str) -> Path:
        return self.find(f"usr/libexec/*/*/{name}")[0]


Programs = dict[str, Program]


def small_programs(setup: Setup) -> Programs:
    return {path.name: GoogleTest(setup.command(path)) for path in setup.find("usr/libexec/rocm/*/test_*")}


def sample_of_cases(setup: Setup, trailer: bytes, wanted: bytes) -> Path:
    """rocBLAS and rocSPARSE take minutes to read their file of cases, so they get a sample of its records.

    The file starts with a word, a record of test patterns, and the trailer, which is as long as the word.
    """
    sample = setup.work / f"cases-{setup.seed}.data"
    if not sample.exists():
        with setup.find("usr/share/*/data/*.data")[0].open("rb") as file:
            data = mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ)
        size = data.find(trailer) - len(trailer)
        first, pattern = size + 2 * len(trailer), re.compile(wanted, re.DOTALL)
        records = [at for at in range(first, len(data), size) if pattern.match(data, at, at + size)]
        chosen = random.Random(setup.seed).sample(records, 3000)
        sample.write_bytes(data[:first] + b"".join(data[at : at + size] for at in chosen))
    return sample


def rocblas(function: bytes) -> Callable[[Setup], Programs]:
    def programs(setup: Setup) -> Programs:
        cases = sample_of_cases(setup, b"ROCblas\0", rb"(?=%s\0).{128}quick\0" % function)
        command = setup.command(
            setup.program("rocblas-test"), "--data", cases, GTEST_LISTENER="PASS_LINE_IN_LOG"
        )
        return {"rocblas-test": GoogleTest(command)}

    return programs


def rocsolver(setup: Setup) -> Programs:
    return {
        "rocsolver-test": GoogleTest(
            setup.command(setup.program("rocsolver-test"), "--gtest_filter=checkin*")
        )
    }


def rocsparse(setup: Setup) -> Programs:
    cases = sample_of_cases(setup, b"ROCsparse\0", rb".{667}quick\0")
    # It lists no test on a device of less than 4 GiB.
    command = setup.command(
        setup.program("rocsparse-test"),
        "--data",
        cases,
        SOFTHSA_MEM_MB=8192,
        GTEST_LISTENER="PASS_LINE_IN_LOG",
    )
    return {"rocsparse-test": GoogleTest(command)}


def rocfft(setup: Setup) -> Programs:
    arguments = ["--smoketest", "--seed", setup.seed, "--skip_runtime_fails=0"]
    # It compiles its kernels as it runs, and here does so in its own process.
    variables = {
        "ROCFFT_RTC_CACHE_PATH": setup.folders[0] / "kernels.db",
        "ROCFFT_RTC_PROCESS": 0,
        "SOFTHSA_MEM_MB": 8192,
    }
    return {"rocfft-test": GoogleTest(setup.command(setup.program("rocfft-test"), *arguments, **variables))}


def llama(setup: Setup) -> Programs:
    for backend in setup.find(f"{LIBRARIES}/ggml/*/*.so"):  # it looks for them in the working folder
        if not (setup.work / backend.name).exists():
            (setup.work / backend.name).symlink_to(backend)
    command = setup.command(setup.program("test-backend-ops"), SOFTHSA_MEM_MB=8192)
    return {"test-backend-ops": BackendOps(command)}


@dataclass(frozen=True)
class Suite:
    hip: str
    programs: Callable[[Setup], Programs]
    folders: tuple[str, ...]
    sample_size: int
    by_default: bool = True


SUITES = {
    "rocprim-6.4.3": Suite("6", small_programs, ("rocprim-6.4.3",), 200),
    "hipcub-6.4.3": Suite("6", small_programs, ("hipcub-6.4.3",), 200),
    "rocrand-6.4.3": Suite("6", small_programs, ("rocrand-6.4.3",), 200),
    "rocblas-6.4.4": Suite("6", rocblas(rb"\w+"), ("rocblas-6.4.4", "comgr-7.0.2", "libraries"), 300),
    "rocsolver-6.4.3": Suite("6", rocsolver, ("rocsolver-6.4.3", "rocblas-6.4.4", "libraries"), 300),
    "rocsparse-6.4.3": Suite("6", rocsparse, ("rocsparse-6.4.3", "libraries"), 300),
    "rocfft-6.4.3": Suite("6", rocfft, ("rocfft-6.4.3", "comgr-7.0.2", "libraries"), 300),
    "llama.cpp-0.7.0": Suite("6", llama, ("llama.cpp-0.7.0", "rocblas-6.4.4", "libraries"), 300),
    # Only these have code for gfx942.
    "rocprim-7.2.4": Suite("7", small_programs, ("rocprim-7.2.4",), 200, by_default=False),
    "rocrand-7.2.4": Suite("7", small_programs, ("rocrand-7.2.4",), 200, by_default=False),
    "rocblas-gemm-7.2.4": Suite(
        "7",
        rocblas(rb"gemm(_strided)?(_batched)?(_ex)?"),
        ("rocblas-7.2.4", "libraries"),
        200,
        by_default=False,
    ),
}
