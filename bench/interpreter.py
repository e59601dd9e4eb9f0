"""Prints the interpreter's speed beside scalar C, from speed.hip on HIP 7. The argument is the rounds."""

import sys
from typing import NamedTuple

from support.harness import on, run

COLUMNS = [
    "Million wave-instructions a second",
    "Without AVX2",
    "Time against scalar C",
    "Speed-up on two threads",
]


class Timing(NamedTuple):
    instructions: float
    wall: float
    cpu: float
    scalar: float


def timings(rounds, **settings):
    environment = {f"SOFTHSA_{name.upper()}": value for name, value in settings.items()}
    result = run(on("7", "bench/speed", rounds), environment, timeout=None)
    if result.returncode:
        sys.exit(result.stderr)
    return {name: Timing(*map(float, rest)) for name, *rest in map(str.split, result.stdout.splitlines())}


def row(*cells):
    return f"| {' | '.join(cells)} |"


def table(rounds):
    one, two = timings(rounds, threads=1), timings(rounds, threads=2)
    without_avx2 = timings(rounds, threads=1, avx2=0)
    yield row("Kernel", *COLUMNS)
    yield "|---" * (1 + len(COLUMNS)) + "|"
    for name, timing in one.items():
        rates = (f"{each.instructions / each.cpu / 1e6:.0f}" for each in (timing, without_avx2[name]))
        yield row(
            f"`{name}`", *rates, f"{timing.cpu / timing.scalar:.1f}", f"{timing.wall / two[name].wall:.2f}"
        )


if __name__ == "__main__":
    print(*table(sys.argv[1] if sys.argv[1:] else 10), sep="\n")
