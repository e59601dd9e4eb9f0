"""The benchmark runs and fills its table. What it measures is never judged here."""

import re
import sys

from support import harness

from bench.interpreter import table

pytestmark = harness.slow


def test_a_row_has_a_ratio_for_each_setup():
    harness.runtime_folder("7")
    command = [sys.executable, "-B", "-m", "bench.measure", "--rounds", 1, "device"]
    process = harness.run(command, {"PYTHONPATH": f"{harness.SOURCE}:{harness.SOURCE}/tests"})
    assert process.returncode == 0, process.stderr
    names, _, cells = (line.strip("| ").split(" | ") for line in process.stdout.strip().splitlines())
    assert names[-3:] == ["sticky, recording", "AMD_LOG_LEVEL=3", "ltrace"]
    assert len(cells) == len(names)
    assert all(float(cell.replace(",", "")) > 0 for cell in cells[2:])


def test_the_benchmark_gets_right_results_and_fills_its_table():
    _, _, *rows = table(rounds=1)
    assert len(rows) == 5 and all(re.fullmatch(r"\| `[a-z-]+`( \| [\d.]+){4} \|", row) for row in rows)
