"""Lists a GoogleTest program's tests, and runs one within a limit of processor time."""

import os
import re
import signal
import subprocess
from dataclasses import dataclass

# A test that hangs uses no processor time, so the clock has a limit too: this many times as much.
PATIENCE = 20


@dataclass
class Result:
    outcome: str  # passed, skipped, failed or too slow
    seconds: float


def list_tests(command):
    listing = subprocess.run([*command, "--gtest_list_tests"], capture_output=True, text=True, timeout=600)
    tests, suite = [], None
    for line in listing.stdout.splitlines():
        name = line.partition("#")[0].strip()
        if re.fullmatch(r"\S+\.", name):
            suite = name
        elif suite and line.startswith("  ") and "DISABLED_" not in suite + name:
            tests.append(suite + name)
    if listing.returncode and not tests:
        raise SystemExit(f"{command[-1]} does not list its tests: {listing.stderr.strip()}")
    return tests


def run_test(command, test, limit, log):
    """The limit counts the seconds of all the test's threads together, so other load does not change it."""
    stop = limit + limit // 10 + 1  # the kernel enforces it by a coarser count than the one that we judge by
    limits = [
        "timeout",
        "--foreground",
        str(limit * PATIENCE),
        "prlimit",
        f"--cpu={stop}:{stop + 1}",
        "--core=0",
    ]
    with log.open("wb") as output:
        process = subprocess.Popen(
            [*limits, *command, f"--gtest_filter={test}"], stdout=output, stderr=output
        )
        _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    seconds = round(usage.ru_utime + usage.ru_stime, 2)

    text = log.read_text(errors="replace")
    if process.returncode == -signal.SIGINT:
        raise KeyboardInterrupt
    if ": Failure\n" not in text and (process.returncode in (124, -signal.SIGXCPU) or seconds > limit):
        return Result("too slow", seconds)
    if process.returncode == 0 and f"[  SKIPPED ] {test}" in text:
        return Result("skipped", seconds)
    if process.returncode == 0 and f"[       OK ] {test}" in text:
        return Result("passed", seconds)
    return Result("failed", seconds)
