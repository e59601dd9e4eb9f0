"""Runs a seeded sample of each of Debian's ROCm test packages on the software GPU, and prints a table.

The tests run under hiperr, whose findings and gaps are counted. A run that was stopped goes on where it was.
"""

import argparse
import json
import random
import sys
import uuid
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from pathlib import Path
from statistics import median

from bench.suites.catalogue import FOLDERS, LEFT_OUT, LIBRARIES, SUITES, Setup
from bench.suites.programs import FAILED, PASSED, SKIPPED, TOO_SLOW, run_tests

OUTCOMES = [PASSED, SKIPPED, FAILED, TOO_SLOW]
TESTS_PER_PROCESS = 100


@dataclass
class Result:
    outcome: str
    seconds: float
    process: str  # the stem of its log and of hiperr's report


class Sample:
    """One suite on one target. Its results are a line of JSON for each run of a test; the last counts."""

    def __init__(self, name: str, target: str, options: argparse.Namespace) -> None:
        self.name, self.target, self.options = name, target, options
        self.folder: Path = options.results.absolute() / f"{name}-{target}{'-races' * options.races}"
        self.folder.mkdir(parents=True, exist_ok=True)
        self.file = self.folder / f"results-{options.limit}s.jsonl"
        lines = self.file.read_text().splitlines() if self.file.exists() else []
        self.results = {test: Result(**result) for test, result in map(json.loads, lines)}

        self.programs = SUITES[name].programs(self.setup())
        self.all_tests = self.list_tests()
        shuffled = random.Random(options.seed).sample(self.all_tests, len(self.all_tests))
        self.tests = [test for test in shuffled if not LEFT_OUT.search(test)]
        del self.tests[options.count or SUITES[name].sample_size :]

    def setup(self) -> Setup:
        suite, build = SUITES[self.name], self.options.build.absolute()
        folders = [self.options.packages.absolute() / folder for folder in suite.folders]
        hip = build / "runtimes" / suite.hip
        fetched = (hip / "libamdhip64.so").resolve().parent
        paths = [folder / LIBRARIES / below for folder in folders for below in ("", "openblas-serial")]
        paths += [*folders[0].glob("usr/libexec/rocm/*"), hip, build / "lib/hiperr/softgpu", fetched]
        loader = [str(fetched / "ld-linux-x86-64.so.2"), "--library-path", ":".join(map(str, paths))]
        return Setup(folders, [f"SOFTHSA_ISA={self.target}", *loader], self.folder, self.options.seed)

    def list_tests(self) -> list[str]:
        """Each as PROGRAM/TEST."""
        file = self.folder / f"tests-{self.options.seed}.txt"
        if not file.exists():
            tests = [
                f"{name}/{test}" for name, program in self.programs.items() for test in program.list_tests()
            ]
            if not tests:
                raise SystemExit(f"{self.name} lists no tests on {self.target}")
            file.write_text("\n".join(tests))
        return [test for test in file.read_text().splitlines() if self.options.filter in test]

    def batches(self) -> list[tuple[str, list[str]]]:
        """The tests that are still to run, by program."""
        retry = self.options.retry
        due = {test for test in self.tests if test not in self.results or self.results[test].outcome in retry}
        by_program = defaultdict(list)
        for program, _, test in (test.partition("/") for test in self.all_tests if test in due):
            by_program[program].append(test)
        return [
            (program, tests[first : first + TESTS_PER_PROCESS])
            for program, tests in by_program.items()
            for first in range(0, len(tests), TESTS_PER_PROCESS)
        ]

    def run(self, program: str, tests: list[str]) -> None:
        while tests:
            stem = self.folder / uuid.uuid4().hex[:8]
            launcher = [str(self.options.build / "bin/hiperr"), "run", "--soft-gpu", "--json", f"{stem}.json"]
            launcher += ["--races"] * self.options.races + ["--"]
            ended = run_tests(
                launcher, self.programs[program], tests, self.options.limit, Path(f"{stem}.log")
            )
            for test, (outcome, seconds) in ended.items():
                name = f"{program}/{test}"
                self.results[name] = Result(outcome, seconds, stem.name)
                with self.file.open("a") as file:
                    file.write(json.dumps([name, asdict(self.results[name])]) + "\n")
                print(f"{outcome:8} {seconds:6.2f} s  {self.name}/{name}", file=sys.stderr)
            tests = [test for test in tests if test not in ended]

    def reported(self) -> tuple[dict[str, str], dict[str, str]]:
        """The findings and the gaps in the processes that ran these tests, each with the file that has it."""
        findings: dict[str, str] = {}
        gaps: dict[str, str] = {}
        for process in sorted({self.results[test].process for test in self.tests}):
            file = self.folder / f"{process}.json"
            report = json.loads(file.read_text())
            findings |= {f"{found['kind']} {found['fingerprint']}": str(file) for found in report["findings"]}
            gaps |= {f"gap {gap['cause']}": str(file) for gap in report["gaps"]}
        gaps.pop("gap no-calls", None)  # some tests run only on the host
        return findings, gaps

    def row(self) -> list[object]:
        results = [self.results[test] for test in self.tests]
        counts = Counter(result.outcome for result in results)
        seconds = median(result.seconds for result in results)
        outcomes = [counts[outcome] for outcome in OUTCOMES]
        return [
            self.name,
            self.target,
            len(results),
            *outcomes,
            f"{seconds:.1f} s",
            *map(len, self.reported()),
        ]

    def print_details(self) -> None:
        for test in sorted(self.tests):
            result = self.results[test]
            if result.outcome in (FAILED, TOO_SLOW):
                print(f"{result.outcome}: {self.name}/{test}, in {self.folder / result.process}.log")
        for reported in self.reported():
            for what, file in reported.items():
                print(f"{what}, in {file}")

    def went_wrong(self) -> bool:
        return any(self.results[test].outcome == FAILED for test in self.tests) or bool(self.reported()[1])


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError
    return int(text)


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/suites", description=__doc__)
    add = parser.add_argument
    add(
        "suites",
        nargs="*",
        metavar="SUITE",
        help=f"of {', '.join(SUITES)}; by default all but those of 7.2.4",
    )
    add("--target", action="append", help="the card, which may be given several times (default: gfx90a)")
    add("--races", action="store_true", help="also look for races")
    add("--count", type=positive, help="tests from each suite; a smaller sample is the start of a larger")
    add("--seed", type=int, default=1)
    add("--filter", default="", metavar="TEXT", help="draw only from the tests whose names hold this")
    add("--limit", type=positive, default=60, help="seconds of processor time for a test (default: 60)")
    add("--jobs", type=positive, default=1, help="processes at a time (default: 1)")
    add("--results", type=Path, help="the folder for results, logs and reports (default: build/suites)")
    add("--retry", choices=[FAILED, TOO_SLOW], action="append", default=[], help="run these again")
    add("--build", type=Path, required=True, help=argparse.SUPPRESS)
    add("--packages", type=Path, required=True, help=argparse.SUPPRESS)
    add("--list-missing", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if unknown := set(options.suites) - set(SUITES):
        parser.error(f"there is no suite {unknown.pop()}; there are {', '.join(SUITES)}")
    options.suites = options.suites or [name for name, suite in SUITES.items() if suite.by_default]
    options.results = options.results or options.build / "suites"
    return options


def main() -> int:
    options = parse_arguments()
    if options.list_missing:
        for folder in {folder: 0 for name in options.suites for folder in SUITES[name].folders}:
            if not (options.packages / folder / "complete").exists():
                print(folder, *FOLDERS[folder])
        return 0

    samples = [
        Sample(name, target, options) for target in options.target or ["gfx90a"] for name in options.suites
    ]
    if empty := [sample.name for sample in samples if not sample.tests]:
        raise SystemExit(f"no test of {empty[0]} has '{options.filter}' in its name")
    with ThreadPoolExecutor(options.jobs) as pool:
        work = [(sample, *batch) for sample in samples for batch in sample.batches()]
        list(pool.map(lambda job: Sample.run(*job), work))

    print("| Suite | Target | Sampled | Passed | Skipped | Failed | Too slow | Median | Findings | Gaps |")
    print("|---" * 10 + "|")
    for sample in samples:
        print("| " + " | ".join(map(str, sample.row())) + " |")
    for sample in samples:
        sample.print_details()
    return int(any(sample.went_wrong() for sample in samples))


if __name__ == "__main__":
    sys.exit(main())
