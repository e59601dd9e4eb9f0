"""The benchmark runs and fills its table. What it measures is never judged here."""

import sys

import harness


def test_a_row_has_a_ratio_for_each_setup():
    harness.runtime_folder("7")
    command = [sys.executable, "-B", "-m", "bench.measure", "--rounds", 1, "device"]
    process = harness.run(command, cwd=harness.SOURCE / "tests")
    assert process.returncode == 0, process.stderr
    names, _, cells = (line.strip("| ").split(" | ") for line in process.stdout.strip().splitlines())
    assert names[-3:] == ["sticky, recording", "AMD_LOG_LEVEL=3", "ltrace"]
    assert len(cells) == len(names)
    assert all(float(cell.replace(",", "")) > 0 for cell in cells[2:])
