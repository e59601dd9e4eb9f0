"""How time and records grow with ten times the work."""

import shutil
from pathlib import Path

from support import harness

# The smaller count of each.
WORKS = {
    "plugins": ("Plugins, each loaded, called once and kept", 100),
    "tests": ("Tests that fail and clear", 3000),
    "forks": ("The same with a fork after every tenth", 300),
    "peeks": ("Tests that peek at one error", 1000),
}


def measure(work: str, count: int, folder: str, rounds: int, is_recording: bool) -> tuple[int, int]:
    """The least nanoseconds of CPU time, and the bytes of all records."""
    records = Path(folder, "growth")
    env = harness.preloaded(log="off", record_dir=records) if is_recording else {}
    command = harness.on("7", "tests/preload/growth", work, count, folder)
    times = []
    for _ in range(rounds):
        shutil.rmtree(records, ignore_errors=True)
        times.append(harness.answers(harness.run(command, env))[0])
    return min(times), sum(file.stat().st_size for file in records.glob("*"))
