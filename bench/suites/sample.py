"""Runs a seeded sample of each of Debian's ROCm test packages on the software GPU, and prints a table.

Each test has a process of its own. A run that was stopped goes on where it was.
"""

import argparse
import json
import random
import re
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from itertools import zip_longest
from pathlib import Path
from statistics import median

from support import harness

from bench.suites.gtest import Result, list_tests, run_test

OUTCOMES = ["passed", "skipped", "failed", "too slow"]


@dataclass(frozen=True)
class Suite:
    library: str
    version: str
    packages: tuple
    sample_size: int

    def __str__(self):
        return f"{self.library}-{self.version}"

    def commands(self, packages):
        """The command that starts each of its programs, by the program's name."""
        folder = packages / str(self) / "usr"
        runner = [harness.BUILD / "runtimes" / self.version.split(".")[0] / "run"]
        libraries = [word for path in folder.glob("lib/*/lib*.so.?") for word in ("--preload", path)]
        return {
            path.name: [*runner, *libraries, path] for path in sorted(folder.glob("libexec/rocm/*/test_*"))
        }


SUITES = {
    str(suite): suite
    for suite in [
        Suite("rocprim", "6.4.3", ("librocprim-tests",), 200),
        Suite("hipcub", "6.4.3", ("libhipcub-tests",), 200),
        Suite("rocrand", "6.4.3", ("librocrand1-tests", "librocrand1"), 200),
        Suite("rocrand", "7.2.4", ("librocrand1-tests", "librocrand1"), 100),
        Suite("rocprim", "7.2.4", ("librocprim-tests",), 0),
    ]
}


@dataclass
class Test:
    name: str  # SUITE/PROGRAM/TEST
    command: list


def positive(text):
    if int(text) < 1:
        raise ValueError
    return int(text)


def parse_arguments():
    parser = argparse.ArgumentParser("scripts/suites", description=__doc__)
    add = parser.add_argument
    add("suites", nargs="*", metavar="SUITE", help=f"of {', '.join(SUITES)}; by default all but the last")
    add("--count", type=positive, help="tests from each suite; a smaller sample is the start of a larger")
    add("--seed", type=int, default=1)
    add("--limit", type=positive, default=60, help="seconds of processor time for a test (default: 60)")
    add("--jobs", type=positive, default=1, help="tests at a time (default: 1)")
    add("--results", type=Path, default=harness.BUILD / "suites", help="the folder for results and logs")
    add("--retry", choices=["failed", "too slow"], action="append", default=[], help="run these again")
    add("--records", type=Path, help="preload libhiperr.so, and keep its records in RECORDS/SUITE/PROGRAM")
    add("--packages", type=Path, required=True, help=argparse.SUPPRESS)
    add("--list-missing", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.suites) - set(SUITES):
        parser.error(f"there is no suite {unknown.pop()}; there are {', '.join(SUITES)}")
    options.suites = [suite for name, suite in SUITES.items() if name in options.suites] or [
        suite for suite in SUITES.values() if suite.sample_size
    ]
    return options


def watched(command, records, name):
    if not records:
        return command
    return [
        "env",
        f"LD_PRELOAD={harness.LIBRARY}",
        f"HIPERR_RECORD_DIR={records.absolute() / name}",
        *command,
    ]


def draw(suite, options):
    """How many tests the suite has, and the sample."""
    tests = [
        Test(f"{suite}/{program}/{test}", watched(command, options.records, f"{suite}/{program}"))
        for program, command in suite.commands(options.packages).items()
        for test in list_tests(command)
    ]
    if not tests:
        raise SystemExit(f"{options.packages / str(suite)} holds no tests")
    random.Random(options.seed).shuffle(tests)
    return len(tests), tests[: options.count or suite.sample_size or 100]


class Results:
    """A line of JSON for each run of a test, of which the last counts, and a log if it went wrong."""

    def __init__(self, folder, limit):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder, self.limit, self.file = folder, limit, folder / f"results-{limit}s.jsonl"
        lines = self.file.read_text().splitlines() if self.file.exists() else []
        self.known = {name: Result(**result) for name, result in map(json.loads, lines)}

    def run(self, test):
        log = self.folder / (re.sub(r"[^\w.-]", "_", test.name)[:240] + ".log")
        result = self.known[test.name] = run_test(test.command, test.name.split("/", 2)[2], self.limit, log)
        if result.outcome in ("passed", "skipped"):
            log.unlink()
        with self.file.open("a") as file:
            file.write(json.dumps([test.name, asdict(result)]) + "\n")
        print(f"{result.outcome:8} {result.seconds:6.2f} s  {test.name}", file=sys.stderr)


def print_table(samples, known):
    print("| Suite | Tests | Sampled | Passed | Skipped | Failed | Too slow | Passed or skipped | Median |")
    print("|---" * 9 + "|")
    for suite, (total, tests) in samples.items():
        results = [known[test.name] for test in tests]
        counts = Counter(result.outcome for result in results)
        share = (counts["passed"] + counts["skipped"]) / len(tests)
        seconds = median(result.seconds for result in results)
        cells = [suite, f"{total:,}", len(tests), *(counts[outcome] for outcome in OUTCOMES)]
        print("| " + " | ".join(map(str, cells)) + f" | {share:.1%} | {seconds:.1f} s |")


def main():
    options = parse_arguments()
    if options.list_missing:
        for suite in options.suites:
            if not (options.packages / str(suite) / "complete").exists():
                print(suite, *(f"{package}={suite.version}-*" for package in suite.packages))
        return 0

    samples = {suite: draw(suite, options) for suite in options.suites}
    # The suites take turns, so that a stopped run has a fair sample of each.
    tests = [test for turn in zip_longest(*(tests for _, tests in samples.values())) for test in turn if test]
    results = Results(options.results, options.limit)
    settled = {name for name, result in results.known.items() if result.outcome not in options.retry}
    with ThreadPoolExecutor(options.jobs) as pool:
        list(pool.map(results.run, [test for test in tests if test.name not in settled]))

    print_table(samples, results.known)
    outcomes = sorted((results.known[test.name].outcome, test.name) for test in tests)
    for outcome, name in outcomes:
        if outcome in ("failed", "too slow"):
            print(f"{outcome}: {name}")
    return int(any(outcome == "failed" for outcome, _ in outcomes))


if __name__ == "__main__":
    sys.exit(main())
