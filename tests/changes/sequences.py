"""Runs the program of sequences.c."""

import re
from dataclasses import dataclass

from support.harness import on, run

NOT_READY = 600


@dataclass(frozen=True)
class Step:
    call: str
    result: int
    log: str  # what was printed during the call


def steps_in(text):
    steps = re.findall(r"(?ms)(.*?)^(\d \w+ \d) = (\d+)\n", text)
    return [Step(call, 0 if int(code) == NOT_READY else int(code), log) for log, call, code in steps]


def sequences(runtime, seeds, env=None):
    """The steps of each seed of a range, and those of the tries that do not count.

    A sequence that crashes the runtime gets a new process, as an earlier one may be to blame. If it
    crashes that too, it ends there.
    """
    found, abandoned = [], []
    while len(found) < len(seeds):
        command = on(runtime, "tests/changes/capture_sequences", seeds[len(found)], len(seeds) - len(found))
        result = run(command, {"SOFTHSA_EXECUTE": 0} | (env or {}), timeout=500)
        played = [steps_in(text) for text in re.split(r"(?m)^seed \d+\n", result.stdout)[1:]]
        assert played, result.stderr
        if result.returncode and len(played) > 1:
            abandoned.append(played.pop())
        found += played
    return found, abandoned
