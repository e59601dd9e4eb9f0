"""Lists a program's tests, and runs several in one process, each within a limit of processor time."""

import contextlib
import csv
import os
import pty
import re
import select
import signal
import subprocess
import time
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

# A test that hangs uses no processor time, so the clock has a limit too: this many times as much.
PATIENCE = 20
STARTED, PASSED, SKIPPED, FAILED, TOO_SLOW = "started", "passed", "skipped", "failed", "too slow"


@dataclass
class Program(ABC):
    command: list[str]

    @abstractmethod
    def list_tests(self) -> list[str]:
        """In the order in which it runs them."""

    @abstractmethod
    def select(self, tests: Sequence[str]) -> list[str]:
        """The arguments that make it run these tests alone."""

    @abstractmethod
    def read(self, line: str) -> tuple[str, str] | None:
        """The test of which a line of output speaks, and STARTED or its outcome."""

    def listing(self, *arguments: str) -> list[str]:
        result = subprocess.run([*self.command, *arguments], capture_output=True, text=True, errors="replace")
        if result.returncode and not result.stdout:
            raise SystemExit(f"{self.command[-1]} does not list its tests: {result.stderr.strip()}")
        return result.stdout.splitlines()


class GoogleTest(Program):
    def list_tests(self) -> list[str]:
        tests, suite = [], None
        for line in self.listing("--gtest_list_tests"):
            name = line.partition("#")[0].strip()
            if re.fullmatch(r"\S+\.", name):
                suite = name
            elif suite and line.startswith("  ") and "DISABLED_" not in suite + name:
                tests.append(suite + name)
        return tests

    def select(self, tests: Sequence[str]) -> list[str]:
        return ["--gtest_color=no", "--gtest_filter=" + ":".join(tests)]

    def read(self, line: str) -> tuple[str, str] | None:
        states = {"RUN": STARTED, "OK": PASSED, "SKIPPED": SKIPPED, "FAILED": FAILED}
        found = re.search(r"\[ +(RUN|OK|SKIPPED|FAILED) +\] ([^\s,]+)", line)
        return (found[2], states[found[1]]) if found else None


class BackendOps(Program):
    """llama.cpp's test-backend-ops, which compares each operation with its result on the processor."""

    def list_tests(self) -> list[str]:
        rows = csv.DictReader(self.listing("support", "-b", "ROCm0", "--output", "csv"))
        return list({f"{row['op_name']}({row['op_params']})": 0 for row in rows if row["supported"] == "1"})

    def select(self, tests: Sequence[str]) -> list[str]:
        return ["test", "-b", "ROCm0", "-o", ",".join(tests)]

    def read(self, line: str) -> tuple[str, str] | None:
        found = re.search(r"  (\w+\(.*\)): (?:\x1b\[[\d;]+m)?(OK|FAIL|not supported)", line)
        return (found[1], {"OK": PASSED, "FAIL": FAILED}.get(found[2], SKIPPED)) if found else None


class Process:
    """A command under a launcher. It writes to a terminal, so that each line comes when it is printed."""

    def __init__(self, launcher: Sequence[str], command: Sequence[str]) -> None:
        self.terminal, other_end = pty.openpty()
        tell_pid = ["sh", "-c", 'echo "pid $$" && ulimit -c 0 && exec "$@"', "sh"]
        self.launcher = subprocess.Popen(
            [*launcher, *tell_pid, *command], stdin=subprocess.DEVNULL, stdout=other_end, stderr=other_end
        )
        os.close(other_end)
        self.pid: int | None = None
        self.used = 0.0

    def lines(self) -> Iterator[str | None]:
        """Its output, and None whenever it has been silent for a while."""
        rest = b""
        while True:
            if not select.select([self.terminal], [], [], 0.5)[0]:
                yield None
                continue
            try:
                *whole, rest = (rest + os.read(self.terminal, 1 << 16)).split(b"\r\n")
            except OSError:  # nobody has the other end open any more
                os.close(self.terminal)
                return
            for line in whole:
                if self.pid is None and line.startswith(b"pid "):
                    self.pid = int(line.split()[1])
                else:
                    yield line.decode(errors="replace")

    def seconds(self) -> float:
        """The processor time of all its threads together, which other load hardly changes."""
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            fields = Path(f"/proc/{self.pid}/stat").read_text().rpartition(") ")[2].split()
            self.used = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
        return self.used

    def stop(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.kill(self.pid or self.launcher.pid, signal.SIGKILL)


def run_tests(
    launcher: Sequence[str], program: Program, tests: Sequence[str], limit: float, log: Path
) -> dict[str, tuple[str, float]]:
    """The outcome and the seconds of the tests that one process gets to, which are at least one."""
    process = Process(launcher, [*program.command, *program.select(tests)])
    results: dict[str, tuple[str, float]] = {}
    waiting = list(tests)
    start, start_by_clock, is_stopped, is_running = 0.0, time.monotonic(), False, False
    with log.open("w", buffering=1) as output:
        for line in process.lines():
            test, state = (program.read(line) if line else None) or ("", "")
            if line is not None:
                print(line, file=output)
            if test in waiting:
                waiting.remove(test)
                is_running = state == STARTED
                if is_running:
                    waiting.insert(0, test)
                else:
                    results[test] = (state, round(process.seconds() - start, 2))
                start, start_by_clock = process.seconds(), time.monotonic()
            elif not is_stopped and (
                process.seconds() - start > limit or time.monotonic() - start_by_clock > limit * PATIENCE
            ):
                is_stopped = True
                process.stop()

    status = process.launcher.wait()
    if status in (-signal.SIGINT, 128 + signal.SIGINT):
        raise KeyboardInterrupt
    outcomes = {outcome for outcome, _ in results.values()}
    # A process that ends badly between two tests has failed in the next, or after the last.
    if is_running or is_stopped or not results or (status and FAILED not in outcomes):
        test = waiting[0] if waiting else next(reversed(results))
        results[test] = (TOO_SLOW if is_stopped else FAILED, round(process.seconds() - start, 2))
    return results
