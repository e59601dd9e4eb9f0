"""Runs the program of sweep.c: one call for each case, on one runtime."""

import collections
import enum
import re
from dataclasses import dataclass

from support.harness import on, run

CRASHED, MISSING = -1, -2
Stream = enum.IntEnum("Stream", "IDLE CAPTURING JOINED NULL LEGACY PER_THREAD DESTROYED", start=0)
Mode = enum.IntEnum("Mode", "NO_CAPTURE GLOBAL THREAD_LOCAL RELAXED", start=-1)
Flaw = enum.IntEnum(
    "Flaw",
    "NONE LARGE_BLOCK EMPTY_BLOCK EMPTY_GRID LARGE_GRID LARGE_SHARED_MEMORY EMPTY_FILE "
    "ZERO_1 ZERO_2 ZERO_3 ZERO_4 ZERO_5 ZERO_6",
    start=0,
)

# Freed memory is overwritten at once, so that using it goes the same way in every run.
POISON = {"GLIBC_TUNABLES": "glibc.malloc.perturb=165:glibc.malloc.tcache_count=0"}
# A copy of the process has none of the threads that execute kernels.
MACHINE = {"SOFTHSA_MEM_MB": 65536, "SOFTHSA_EXECUTE": 0}
BATCH = 500  # cases leave objects behind, which slow the later ones down
UPSETS_THE_PROCESS = re.compile("Reset")


@dataclass(frozen=True)
class Case:
    function: str
    stream: Stream = Stream.IDLE
    capture: Mode = Mode.NO_CAPTURE
    is_non_blocking: bool = False
    is_invalidated: bool = False
    is_other_thread: bool = False
    thread_mode: Mode = Mode.GLOBAL
    flaw: Flaw = Flaw.NONE

    def __str__(self):
        usual = Case(self.function)
        states = [
            f"{name}={getattr(value, 'name', value)}"
            for name, value in vars(self).items()
            if value != getattr(usual, name)
        ]
        return " ".join([self.function, *states])

    def line(self):
        name = re.sub(r"^_Z\d+(hip\w+?(Kernel|Object)).*|_spt$", lambda found: found[1] or "", self.function)
        name += "R0000" if name in ("hipChooseDevice", "hipGetDeviceProperties") else ""
        is_forked = self.stream == Stream.DESTROYED or UPSETS_THE_PROCESS.search(name)
        numbers = [*list(vars(self).values())[1:], bool(is_forked)]
        return " ".join([self.function, name, *(str(int(number)) for number in numbers)]) + "\n"


@dataclass(frozen=True)
class Outcome:
    result: int
    capture_status: int
    has_passed_stream: int
    has_passed_event: int
    log: str  # what was printed during the call


def kind_of(case):
    return case.function, case.stream, case.capture == Mode.NO_CAPTURE, case.is_non_blocking, case.flaw


def sweep(runtime, cases, env=None):
    """case -> Outcome. A crash costs a new start, so it stands for the same case in other modes too."""
    outcomes, crashes = {}, {}
    waiting = collections.deque(cases)
    while waiting:
        batch = [waiting.popleft() for _ in range(min(BATCH, len(waiting)))]
        outcomes |= {case: crashes[kind_of(case)] for case in batch if kind_of(case) in crashes}
        batch = [case for case in batch if case not in outcomes]
        lines = "".join(case.line() for case in batch)
        result = run(on(runtime, "tests/changes/state_sweep"), POISON | MACHINE | (env or {}), input=lines)
        found = re.findall(r"(?ms)(.*?)^= ([^\n]*)\n", result.stdout)
        assert found or not batch, result.stderr
        for case, (text, numbers) in zip(batch, found, strict=False):
            log = text.partition("calling\n")[2].partition("returned\n")[0]
            outcomes[case] = Outcome(*map(int, numbers.split()), log)
            if outcomes[case].result == CRASHED:
                crashes[kind_of(case)] = outcomes[case]
        waiting.extendleft(reversed(batch[len(found) :]))
    return outcomes
