"""What a repeated failure costs under CPython, in CPU time. The argument, if any, names the Python."""

import sys
import tempfile
from pathlib import Path

from support import harness

SCRIPT = """
import ctypes, sys, threading, time
hip = ctypes.CDLL("libamdhip64.so.5")
size, (depth, repeats, in_thread) = ctypes.c_size_t(1), map(int, sys.argv[1:])
def work(depth):
    if depth > 1:
        return work(depth - 1)
    hip.hipSetDevice(0)
    start = time.thread_time()
    for _ in range(repeats):
        hip.hipHostRegister(None, size, 0)
        hip.hipGetLastError()
    print((time.thread_time() - start) / repeats * 1e6)
threading.Thread(target=work, args=[depth]).start() if in_thread else work(depth)
"""


def microseconds(python: Path, case: tuple[int, int, int], records: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        settings = harness.preloaded(record_dir=folder, log="off") if records else {}
        return float(harness.run(harness.on("7", python, "-c", SCRIPT, *case), settings, check=True).stdout)


def main() -> None:
    python = Path(sys.argv[1] if sys.argv[1:] else sys.executable)
    print("| Thread | Depth | Repeats | Bare, µs | Recorded, µs | Ratio |\n|---|---|---|---|---|---|")
    for in_thread, depth, repeats in [
        (0, 2, 10**4),
        (0, 2, 10**5),
        (0, 40, 10**4),
        (1, 2, 10**4),
        (1, 40, 10**4),
    ]:
        case = depth, repeats, in_thread
        bare, recorded = (min(microseconds(python, case, records) for _ in range(3)) for records in (0, 1))
        thread = "other" if in_thread else "main"
        print(f"| {thread} | {depth} | {repeats:,} | {bare:.1f} | {recorded:.1f} | {recorded / bare:.1f} |")


if __name__ == "__main__":
    main()
