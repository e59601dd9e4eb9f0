"""The benchmark runs and fills its table. What it measures is never judged here."""

import re
import sys

from support import harness

from bench.interpreter import tables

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


def test_the_interpreter_gets_right_results_and_fills_its_tables():
    rows = [row for row in tables(rounds="1") if row.startswith("| `")]
    speeds, costs = rows[: len(rows) // 2], rows[len(rows) // 2 :]
    assert len(speeds) >= 5
    assert all(re.fullmatch(r"\| `[a-z-]+`( \| [\d.]+){4} \|", row) for row in speeds)
    # A kernel that has no code for a target leaves that cell empty.
    assert all(re.fullmatch(r"\| `[a-z-]+`( \| [\d.]+){2}( \| [\d.]*){3} \|", row) for row in costs)
