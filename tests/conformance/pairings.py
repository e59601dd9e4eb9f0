"""What is compared with what, and how the `sequences` program is asked."""

import functools
import os
from typing import NamedTuple

import pytest
from support.harness import on, preloaded, run, slow


class Pairing(NamedTuple):
    """The library in a mode on a runtime must answer as the bare reference does."""

    mode: str
    runtime: str
    reference: str

    def __str__(self):
        return f"{self.mode}-on-{self.runtime}-as-{self.reference}"

    def environment(self, log):
        return preloaded(mode=self.mode, log=log if self.mode == "native" else "off", log_file=os.devnull)


# Without the library, these would differ.
RULE_CHANGING = [
    Pairing("sticky", "5", "7"),
    Pairing("sticky", "6", "7"),
    Pairing("sticky", "6", "6-preview"),
    Pairing("legacy", "7", "6"),
    Pairing("legacy", "6-preview", "6"),
]
PAIRINGS = [
    *RULE_CHANGING,
    Pairing("legacy", "5", "6"),
    Pairing("legacy", "6", "6"),
    Pairing("sticky", "7", "7"),
    *(Pairing("native", runtime, runtime) for runtime in ["5", "6", "6-preview", "7"]),
]
# The quick run has each mode, and each release.
QUICK = {"sticky-on-5-as-7", "sticky-on-6-as-7", "legacy-on-7-as-6", "native-on-7-as-7"}


def each_of(pairings):
    marked = [pytest.param(pairing, marks=() if str(pairing) in QUICK else slow) for pairing in pairings]
    return pytest.mark.parametrize("pairing", marked, ids=str)


every_pairing = each_of(PAIRINGS)


class Move(NamedTuple):
    """A line of `sequences probe`."""

    step: str
    context: str
    thread: str
    result: str
    stored: str
    next_context: str


def is_reader(step):
    return step.split(":")[-1] in ("get", "peek", "ext")


def output_of(runtime, program, *args, **options):
    # A query after a launch must not race with the kernel.
    options["env"] = {"SOFTHSA_EXECUTE": 0} | (options.get("env") or {})
    result = run(on(runtime, f"tests/conformance/{program}", *args), **options)
    assert result.returncode == 0, f"{program} on HIP {runtime}: status {result.returncode}\n{result.stderr}"
    assert "LD_PRELOAD" not in result.stderr, result.stderr
    return result.stdout


@functools.cache
def moves(runtime):
    return [Move(*line.split()) for line in output_of(runtime, "sequences", "probe").splitlines()]


def differing_moves(pairing):
    """The moves that the two bare releases do differently, by number. The readers are never among them."""
    pairs = enumerate(zip(moves(pairing.runtime), moves(pairing.reference), strict=True))
    return {number: pair for number, pair in pairs if pair[0] != pair[1] and not is_reader(pair[0].step)}


def play(runtime, scripts, left_out=(), env=None):
    """The answers to each script, a list for each."""
    text = "".join(f"{script}\n" for script in scripts)
    lines = output_of(runtime, "sequences", "play", *left_out, input=text, env=env).splitlines()
    return [line.split() for line in lines]
