"""Prints what hiperr and its rivals cost, as Markdown tables of ratios to the bare runtime."""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from statistics import median

from support import harness
from support.programs import copy_plugins

from bench import growth
from bench.setups import Platform, Settings, Setup, nvidia_gpu, software_gpu

CALLS = {
    "device": "`hipGetDevice`",
    "callers": "The same from 64 pages, 16 MiB apart",
    "read": "`hipGetLastError`, nothing pending",
    "launch": "A launch and its check",
    "poll": "Polling, not ready",
    "failure": "A failing call, known site",
    "dlsym": "`dlsym` of another's name",
}
# These are programs of their own, and each prints its table.
MODULES = ["report", "python", "interpreter"]
OWN_TABLES = ["threads", "growth", "allocations", *MODULES]
SOFTWARE_GPU_ONLY = ["growth", *MODULES]
SAMPLE_SECONDS = 0.2
TURN_SECONDS = 20
LEAST_TURNS = 15
BARE = Setup("no shim")


def row(*cells: object) -> None:
    print("| " + " | ".join(str(cell) for cell in cells) + " |", flush=True)


def header(*cells: object) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def times(ratio: float) -> str:
    return f"{ratio:.3f}" if ratio < 10 else f"{ratio:,.0f}"


def duration(nanoseconds: float) -> str:
    unit, size = next(
        (unit, size) for unit, size in [("ms", 1e6), ("µs", 1e3), ("ns", 1)] if nanoseconds >= size
    )
    return f"{nanoseconds / size:.1f} {unit}"


def clean_environment(settings: Settings) -> dict[str, str]:
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("HIPERR_", "SOFTHSA_"))}
    return kept | {name: str(value) for name, value in settings.items()}


class Benchmark:
    def __init__(self, platform: Platform, rounds: int, records: str) -> None:
        self.platform = platform
        self.rounds = rounds
        self.folder = records
        self.setups = [BARE, *platform.shims(records), *platform.rivals]
        self.recording = self.setups[-1 - len(platform.rivals)]

    def run(self, setup: Setup, *args: object) -> str:
        command, env = self.platform.command(setup, *map(str, args))
        # A rival's output is thrown away, which is the cheapest it can be.
        stderr = subprocess.DEVNULL if setup.rival else subprocess.PIPE
        process = subprocess.run(
            command, env=clean_environment(env), stdout=subprocess.PIPE, stderr=stderr, text=True
        )
        if process.returncode:
            sys.exit(f"{args[0]} under {setup.name} ended with {process.returncode}: {process.stderr}")
        return process.stdout

    def sample(
        self, setup: Setup, work: str, threads: int = 1, live: int = 0, rounds: int = 0
    ) -> dict[str, float]:
        """The medians of several processes, since each lays its code out anew."""
        results = [
            json.loads(self.run(setup, work, SAMPLE_SECONDS, threads, live).splitlines()[-1])
            for _ in range(rounds or self.rounds)
        ]
        if results[0]["interposed"] != ("LD_PRELOAD" in setup.env):
            sys.exit(f"{setup.name} does not measure what it should: is {self.platform.library} built?")
        return {key: median(result[key] for result in results) for key in ("ns", "ratio", "added")}

    def calls(self, work: str) -> None:
        results = [self.sample(setup, work) for setup in self.setups]
        bare = results[0]["ns"]
        ratios = [
            result["ns"] / bare if setup.rival else result["ratio"]
            for setup, result in zip(self.setups, results, strict=True)
        ]
        row(CALLS[work], duration(bare), *map(times, ratios))

    def take_turns(self, title: str, timers: Sequence[Callable[[int], float]]) -> None:
        """For work that cannot be had both ways in one process. The first timer is the one compared with."""
        taken: list[list[float]] = [[] for _ in timers]
        order = random.Random(1)
        end = time.monotonic() + TURN_SECONDS * self.rounds
        while (turn := len(taken[0])) < LEAST_TURNS or time.monotonic() < end:
            for index in order.sample(range(len(timers)), len(timers)):
                taken[index].append(timers[index](turn))
        ratios = [
            median(own / bare for own, bare in zip(series, taken[0], strict=True)) for series in taken[1:]
        ]
        row(title, duration(median(taken[0])), *map(times, ratios), *[""] * (len(self.setups) - len(ratios)))

    def start(self) -> None:
        def time_start(setup: Setup, _turn: int) -> float:
            begun = time.perf_counter_ns()
            self.run(setup, "start")
            return time.perf_counter_ns() - begun

        timers = [partial(time_start, setup) for setup in [BARE, *self.setups]]
        self.take_turns("Start of a process", timers)

    def resident(self) -> None:
        bare, *sizes = (
            median(int(self.run(setup, "resident")) for _ in range(self.rounds))
            for setup in [BARE, *self.setups]
        )
        row("Resident memory", f"{bare / 1024:.0f} MiB", *(f"{size - bare:+.0f} KiB" for size in sizes))

    def pytorch(self, python: str) -> None:
        """Three waiting processes of each setup take turns, so that no one process's luck decides."""

        def time_step(group: list[subprocess.Popen[str]], turn: int) -> float:
            process = group[turn % len(group)]
            assert process.stdout
            print(file=process.stdin, flush=True)
            return float(process.stdout.readline())

        command = [python, harness.SOURCE / "tests/gpu/training.py", "--time"]
        start = partial(subprocess.Popen, command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        with ExitStack() as stack:
            groups = [
                [stack.enter_context(start(env=clean_environment(setup.env))) for _ in range(3)]
                for setup in [BARE, *self.setups]
                if not setup.rival
            ]
            for group in groups:
                for turn, process in enumerate(group):
                    time_step(group, turn)
                    os.sched_setaffinity(process.pid, {max(os.sched_getaffinity(0))})
            timers = [partial(time_step, group) for group in groups]
            self.take_turns("A PyTorch step", timers)

    def threads(self) -> None:
        cores = len(os.sched_getaffinity(0))
        counts = sorted({min(1 << power, cores) for power in range(cores.bit_length() + 1)})
        titles = (f"{count} at once" for count in counts)
        header(f"Each call, {self.recording.name} (and bare)", *titles, "The slowest against one")
        for work in ("device", "read", "failure"):
            results = [self.sample(self.recording, work, count) for count in counts]
            wrapped = [result["ns"] for result in results]
            bare = [result["ns"] / result["ratio"] for result in results]
            cells = (f"{duration(own)} ({duration(other)})" for own, other in zip(wrapped, bare, strict=True))
            row(CALLS[work], *cells, f"{max(wrapped) / wrapped[0]:.2f} ({max(bare) / bare[0]:.2f})")

    def growth(self) -> None:
        copy_plugins(self.folder, 10 * growth.WORKS["plugins"][1])
        header("Work, recording", "Count", "Time", "Its growth", "Bare growth", "Records", "Their growth")
        for work, (title, count) in growth.WORKS.items():
            (few, few_bytes), (many, many_bytes), (bare_few, _), (bare_many, _) = (
                growth.measure(work, size, self.folder, self.rounds, is_recording)
                for is_recording in (True, False)
                for size in (count, 10 * count)
            )
            ratios = [f"{ratio:.1f}" for ratio in (many / few, bare_many / bare_few)]
            row(
                title,
                f"{count:,}",
                duration(few),
                *ratios,
                f"{few_bytes:,} B",
                f"{many_bytes / few_bytes:.1f}",
            )

    def allocations(self) -> None:
        limited = self.platform.shim("a memory limit", memory_limit="8G")
        header("Live allocations", "`hipMalloc` and `hipFree`, bare", "Added under a memory limit", "Ratio")
        for live in (100_000, 1_000_000):
            result = self.sample(limited, "allocation", live=live, rounds=1)
            row(
                f"{live:,}",
                duration(result["ns"] - result["added"]),
                f"{result['added']:.0f} ns",
                times(result["ratio"]),
            )


def main() -> None:
    names = [*CALLS, "start", "resident", "pytorch", *OWN_TABLES]
    parser = argparse.ArgumentParser(prog="bench", description=__doc__)
    parser.add_argument("work", nargs="*", help=f"what to measure, by default all: {' '.join(names)}")
    parser.add_argument(
        "--cuda", choices=["12", "13"], help="use the NVIDIA GPU and this runtime, not the software GPU"
    )
    parser.add_argument("--python", help="a Python that has PyTorch, for the training step on the NVIDIA GPU")
    parser.add_argument(
        "--rounds", type=int, choices=range(1, 100), metavar="N", default=3, help="repeats, 3 by default"
    )
    options = parser.parse_args()
    if unknown := [name for name in options.work if name not in names]:
        parser.error(f"unknown work {unknown[0]}: choose from {' '.join(names)}")
    has_pytorch = options.cuda and options.python
    if "pytorch" in options.work and not has_pytorch:
        parser.error("pytorch needs --cuda and --python")
    left_out = (SOFTWARE_GPU_ONLY if options.cuda else []) + ([] if has_pytorch else ["pytorch"])
    if refused := [name for name in options.work if name in left_out]:
        parser.error(f"{refused[0]} runs on the software GPU only")
    chosen = [name for name in names if name in (options.work or names) and name not in left_out]

    with tempfile.TemporaryDirectory() as records:
        bench = Benchmark(
            nvidia_gpu(options.cuda) if options.cuda else software_gpu(), options.rounds, records
        )
        if chosen[0] not in OWN_TABLES:
            header("Work", "Bare", *(setup.name for setup in bench.setups))
        for name in chosen:
            if name in CALLS:
                bench.calls(name)
            elif name == "pytorch":
                bench.pytorch(options.python)
            elif name in MODULES:
                print(flush=True)
                subprocess.run([sys.executable, "-B", "-m", f"bench.{name}"], check=True)
            else:
                getattr(bench, name)()


if __name__ == "__main__":
    main()
