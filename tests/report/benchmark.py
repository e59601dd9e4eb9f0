#!/usr/bin/python3
"""Prints how the time of `hiperr report` grows with findings and with processes, on real records."""

import shutil
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

import harness
from report.programs import build, record

RUNS = 5
FUNCTION = """static int probe_{0}(void) {{
  if (hipSetDevice(1000 + {0}) == hipSuccess || hipSetDevice(0) != hipSuccess) return 0;
  return hipGetLastError() != hipSuccess;
}}
"""


def record_findings(folder, count):
    """One source file, with a function and a stale read for each finding."""
    folder.mkdir()
    functions = "".join(FUNCTION.format(number) for number in range(count))
    calls = "".join(f"  failed += probe_{number}();\n" for number in range(count))
    source = folder / "app.c"
    entry = f"int main(void) {{\n  int failed = 0;\n{calls}  return failed;\n}}\n"
    source.write_text(f"#include <hip/hip_runtime_api.h>\n{functions}{entry}")
    return record(folder / "records", build(folder / "app", source, "-g"))


def copy_processes(records, folder, count):
    folder.mkdir()
    [file] = records.iterdir()
    for number in range(count):
        shutil.copy(file, folder / f"{number}.hiperr")
    return folder


def seconds(records, summary):
    outputs = [word for name in ("json", "junit", "sarif") for word in (f"--{name}", records.parent / name)]
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        process = harness.hiperr("report", *outputs, records, check=True)
        times.append(time.perf_counter() - start)
        assert summary in process.stderr, process.stderr
    return min(times)


def compare(what, times):
    (few, short), (many, long) = times.items()
    print(f"{few} {what}: {short:.3f} s; {many} {what}: {long:.3f} s; ratio {long / short:.1f}")


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        findings = {
            count: record_findings(folder / f"findings{count}", count) for count in (100, 1000, 10000)
        }
        compare("findings", {count: seconds(findings[count], f" {count} errors") for count in (1000, 10000)})
        processes = {
            count: copy_processes(findings[100], folder / f"processes{count}", count) for count in (100, 1000)
        }
        compare(
            "processes",
            {count: seconds(records, f" {count} processes") for count, records in processes.items()},
        )


if __name__ == "__main__":
    main()
