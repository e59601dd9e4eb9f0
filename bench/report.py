"""Prints how the time of `hiperr report` grows with findings, processes and tests, on real records."""

import json
import shutil
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from support import harness
from support.programs import build, record

RUNS = 3
FUNCTION = """static int probe_{0}(void) {{
  if (hipSetDevice(1000 + {0}) == hipSuccess || hipSetDevice(0) != hipSuccess) return 0;
  return hipGetLastError() != hipSuccess;
}}
"""


def record_findings(folder: Path, count: int) -> Path:
    """One source file, with a function and a stale read for each finding."""
    folder /= f"findings{count}"
    folder.mkdir()
    functions = "".join(FUNCTION.format(number) for number in range(count))
    calls = "".join(f"  failed += probe_{number}();\n" for number in range(count))
    source = folder / "app.c"
    entry = f"int main(void) {{\n  int failed = 0;\n{calls}  return failed;\n}}\n"
    source.write_text(f"#include <hip/hip_runtime_api.h>\n{functions}{entry}")
    record(folder / "records", build(folder / "app", source, "-g"))
    return folder / "records"


def copy_processes(records: Path, folder: Path, count: int) -> Path:
    folder /= f"processes{count}"
    folder.mkdir()
    [file] = records.iterdir()
    for number in range(count):
        shutil.copy(file, folder / f"{number}.hiperr")
    return folder


def record_growth(folder: Path, work: str, count: int) -> Path:
    records = folder / f"{work}{count}" / "records"
    command = harness.on("7", "tests/preload/growth", work, count)
    harness.run(command, harness.preloaded(record_dir=records, log="off"), timeout=600, check=True)
    return records


def seconds(records: Path, summary: str, runs: int) -> float:
    """The least time of a report in three formats, which must be whole and hold the summary."""
    outputs = [word for name in ("json", "junit", "sarif") for word in (f"--{name}", records.parent / name)]
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        process = harness.hiperr("report", *outputs, records, check=True, timeout=600)
        times.append(time.perf_counter() - start)
        assert summary in process.stderr, process.stderr
    assert json.loads((records.parent / "json").read_text())["complete"], process.stderr
    return min(times)


def row(what: str, fewer: int, make_records: Callable[[int], Path], summary: str, runs: int = RUNS) -> None:
    times, sizes = [], []
    for count in fewer, 10 * fewer:
        records = make_records(count)
        times.append(seconds(records, summary.format(count), runs))
        sizes.append(sum(file.stat().st_size for file in records.iterdir()))
    cells = (
        what,
        f"{10 * fewer:,}",
        f"{times[1]:.2f} s",
        f"{times[1] / times[0]:.1f}",
        f"{sizes[1] / 1e6:.1f} MB",
    )
    print("| " + " | ".join(cells) + " |", flush=True)


def main() -> None:
    print(
        "| A report of | Count | Time | Against a tenth as many | Records |\n| --- | --- | --- | --- | --- |"
    )
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        row("Findings", 1000, partial(record_findings, folder), " {} errors")
        row("Processes", 100, partial(copy_processes, record_findings(folder, 100), folder), " {} processes")
        row("Tests that peek at one error", 1000, partial(record_growth, folder, "peeks"), " in 1 process")
        row(
            "Tests that fail and clear",
            100_000,
            partial(record_growth, folder, "tests"),
            " in 1 process",
            runs=1,
        )


if __name__ == "__main__":
    main()
