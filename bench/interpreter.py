"""Prints the interpreter's speed beside scalar C, from speed.hip on HIP 7. The argument is the rounds."""

import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from support.harness import BUILD, on, run

# Where `scripts/suites rocblas-gemm-7.2.4` leaves them.
PACKAGES = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"), "hiperr/suites")
ROCBLAS = PACKAGES / "rocblas-7.2.4/usr/lib/x86_64-linux-gnu"
ROCBLAS_NEEDS = PACKAGES / "libraries/usr/lib/x86_64-linux-gnu/libroctx64.so.4"


class Timing(NamedTuple):
    instructions: float
    wall: float
    cpu: float
    scalar: float


def timings(rounds: str, *workload: str, **settings: int | str) -> dict[str, Timing]:
    environment = {f"SOFTHSA_{name.upper()}": value for name, value in ({"threads": 1} | settings).items()}
    command = on("7", "bench/speed", rounds, *workload)
    if ROCBLAS.exists():
        environment["ROCBLAS_TENSILE_LIBPATH"] = str(ROCBLAS / "rocblas/5/library")
        program = command.index(BUILD / "bench/speed")
        command[program:program] = ["--preload", f"{ROCBLAS_NEEDS} {ROCBLAS / 'librocblas.so.5'}"]
    result = run(command, environment, timeout=None)
    if result.returncode:
        sys.exit(result.stderr)
    return {name: Timing(*map(float, rest)) for name, *rest in map(str.split, result.stdout.splitlines())}


def table(names: list[str], columns: dict[str, dict[str, str]]) -> Iterator[str]:
    yield f"| Kernel | {' | '.join(columns)} |"
    yield "|---" * (1 + len(columns)) + "|"
    for name in names:
        yield f"| `{name}` | {' | '.join(cells.get(name, '') for cells in columns.values())} |"


def rates(each: dict[str, Timing]) -> dict[str, str]:
    return {name: f"{timing.instructions / timing.cpu / 1e6:.0f}" for name, timing in each.items()}


def ratios(each: dict[str, Timing], others: dict[str, Timing]) -> dict[str, str]:
    return {name: f"{timing.cpu / others[name].cpu:.2f}" for name, timing in each.items()}


def tables(rounds: str) -> Iterator[str]:
    plain, two = timings(rounds), timings(rounds, threads=2)
    speed = {
        "Million wave-instructions a second": rates(plain),
        "Without AVX2": rates(timings("1", avx2=0)),
        "Time against scalar C": {name: f"{each.cpu / each.scalar:.1f}" for name, each in plain.items()},
        "Speed-up on two threads": {
            name: f"{each.wall / two[name].wall:.2f}" for name, each in plain.items()
        },
    }
    # The program's own kernels are only for the targets that hipcc knows.
    costs = {
        "Bounds": ratios(plain, timings(rounds, checks=0)),
        "`--races`": ratios(timings(rounds, races=1), plain),
        "gfx942": ratios(timings(rounds, "rocblas-sgemm", isa="gfx942"), plain),
        "gfx1030": ratios(timings(rounds, isa="gfx1030"), plain),
        "gfx1100": ratios(timings(rounds, "rocblas-sgemm", isa="gfx1100"), plain),
    }
    yield from table(list(plain), speed)
    yield ""
    yield from table(list(plain), costs)
    if not ROCBLAS.exists():
        yield "\nsgemm needs rocBLAS, which `scripts/suites rocblas-gemm-7.2.4` fetches."


if __name__ == "__main__":
    print(*tables(sys.argv[1] if sys.argv[1:] else "10"), sep="\n")
