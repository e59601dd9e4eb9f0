"""Reading Python's frames harms no program, and costs no more as it goes on."""

import pytest
from python.pythons import WANTS_ALL, each_python, fetched, findings
from support import harness
from support.reports import watch

PRELUDE = """
import ctypes, os, sys, threading
hip = ctypes.CDLL("libamdhip64.so.5")
def fail(depth=0):
    if depth:
        return fail(depth - 1)
    assert hip.hipHostRegister(None, ctypes.c_size_t(1), 0) and not hip.hipSetDevice(0)
    hip.hipGetLastError()
"""


@each_python
def test_the_interpreter_may_end_while_its_daemons_are_in_failing_calls(python, tmp_path):
    code = """
started = threading.Semaphore(0)
def work():
    fail()
    started.release()
    while True:
        exec("fail(300)")
for _ in range(8):
    threading.Thread(target=work, daemon=True).start()
for _ in range(8):
    started.acquire()
"""
    for _ in range(50 if WANTS_ALL else 3):
        process = harness.run(
            harness.on("6", python, "-c", PRELUDE + code), harness.preloaded(record_dir=tmp_path, log="off")
        )
        assert (process.returncode, process.stderr) == (0, "")
    assert "so findings show only the frames of C" not in harness.hiperr("report", tmp_path).stderr


@each_python
def test_a_call_does_not_wait_for_the_gil(python):
    """A PyDLL keeps the GIL, here until the other thread has come to the write that follows its failure."""
    code = """
libc = ctypes.PyDLL(None)
extension = ctypes.CDLL(sys.argv[1])
go, done = os.pipe(), os.pipe()
thread = threading.Thread(target=lambda: extension.fail_between(go[0], done[1]))
thread.start()
os.read(done[0], 1)
sys.setswitchinterval(1000)
libc.write(go[1], b"x", 1)
libc.read(done[0], ctypes.create_string_buffer(1), 1)
thread.join()
"""
    [finding] = findings(python, "-c", PRELUDE + code, harness.BUILD / "tests/python/extension.abi3.so")
    assert finding["origin"]["python_frames"][0]["function"] == "<lambda>"


@each_python
def test_a_repeated_failure_adds_no_records(python, tmp_path):
    def bytes_after(repeats):
        folder = tmp_path / str(repeats)
        folder.mkdir()
        command = harness.on("6", python, "-c", f"{PRELUDE}for _ in range({repeats}): fail(20)")
        harness.run(command, harness.preloaded(record_dir=folder), check=True)
        return sum(len(file.read_bytes().replace(b"\0", b"")) for file in folder.iterdir())

    assert 1000 < bytes_after(10_000) < bytes_after(1000) + 200


@pytest.mark.parametrize("minor", ["0c", "63"])
def test_an_impostor_gives_the_c_frames_and_a_note(minor):
    process, document = watch("run", [f"tests/python/python_impostor_{minor}"])
    [finding] = document["findings"]
    assert (process.returncode, finding["kind"], finding["origin"]["python_frames"]) == (0, "stale", [])
    assert finding["origin"]["frames"][0]["offset"]
    assert "so findings show only the frames of C" in process.stderr
    assert document["complete"]


if WANTS_ALL:

    @pytest.mark.parametrize("python", fetched("--unsupported"))
    def test_an_unsupported_python_gives_a_gap_and_no_verdict(python):
        process, document = watch("run", [python, "-c", PRELUDE + "fail()"], "--error-exitcode", "9")
        assert (process.returncode, document.kinds, document.causes) == (125, [], ["unread-code"])
        assert "from 3.10 to 3.15 that has a GIL" in process.stderr
