"""Writes record files as docs/dev/records.md describes them, for histories that no short program has.

`entries_in` reads them.
"""

import struct
from dataclasses import dataclass
from string import ascii_lowercase, ascii_uppercase, digits

from support.harness import BUILD

VERSION = 3
PROCESS, MODULE, STACK, SITE, FAILURE, STEP, ALLOCATION, NOTE, THREAD = range(1, 10)
CHANGE, PYTHON_FRAME, KERNEL_EVENT, FAULT, LAUNCH, WAIT, REFUSAL = range(11, 18)
UNSTORED, NOT_READY, CHEVRON, INJECTED, LIMITED, PERMANENT, UNSEEN = (1 << bit for bit in range(7))
REPEATS_FAULT, BROKE_CAPTURE, OF_LAUNCH, NULL_POINTER = (1 << bit for bit in range(7, 11))
ABORTED, LAUNCHES_BLOCK = 1, 2
ALL_STREAMS = 2**64 - 1
EVENT_KINDS = ["fault", "out-of-bounds", "race"]
ACTIONS = ["read", "write", "trap", "other"]
ADDRESS_KINDS = ["unmapped", "null", "host", "peer", "freed", "outside", "denied", "lds", "scratch"]
LEGACY_READ, STICKY_READ, CLEARED, REPLACED, KEPT_LEGACY = (1 << bit for bit in range(5))


def checksum(data):
    value = 0xCBF29CE484222325
    for byte in data:
        value = (value ^ byte) * 0x100000001B3 % 2**64
    return (value ^ value >> 32) % 2**32


def function_tag(name):
    tag = 0
    for letter in name:
        tag = (tag * 67 + f"_{digits}{ascii_uppercase}{ascii_lowercase}".index(letter) + 1) % 2**31
    return tag


def encode(number, kind, body, texts, count=1, repeats=0, untracked=0, mutable_size=0):
    rest = body + b"".join(text.encode(errors="surrogateescape") + b"\0" for text in texts)
    rest += bytes(-len(rest) % 8)
    head = struct.pack("<IIIHH", 48 + len(rest), number, kind, len(body), mutable_size)
    return (
        b"ENTY"
        + struct.pack("<IQQQ", checksum(head + rest[mutable_size:]), count, repeats, untracked)
        + head
        + rest
    )


class Records:
    """One process. In its usual module, the result is used at every offset that is a multiple of 16."""

    def __init__(
        self,
        host="node",
        pid=7,
        rank=-1,
        program="/opt/suite/app",
        module=BUILD / "tests/report/libapp.so",
        runtime="libamdhip64.so.6",
        release=0,
    ):
        self.entries = []
        self.threads = []
        self.add(PROCESS, struct.pack("<iiII", pid, rank, 0, release), host, program, runtime, "native")
        self.module = self.add(MODULE, struct.pack("<Qq24xI4x", 0, 0, 0), str(module), "")

    def add(self, kind, body, *texts, **options):
        self.entries.append(encode(len(self.entries) + 1, kind, body, texts, **options))
        return len(self.entries)

    def stack(self, module, *offsets):
        return self.add(STACK, b"".join(struct.pack("<IIQ", module, 0, offset) for offset in offsets))

    def site(self, call, *offsets, test="", python=0):
        body = struct.pack("<II", self.stack(self.module, *offsets), python)
        return self.add(SITE, body, call, test and f"{test} (call)")

    def failure(
        self,
        site,
        flags=0,
        error="hipErrorOutOfMemory",
        kernel="",
        size=0,
        related=0,
        capture=0,
        code=2,
        **counters,
    ):
        """`related` is the previous site of an unseen failure, and else a change."""
        change, previous = (0, related) if flags & UNSEEN else (related, 0)
        body = struct.pack("<IiIIIIQ", site, code, flags, change, previous, capture, size)
        return self.add(FAILURE, body, error, kernel, **counters)

    def step(self, parent, site, flags, calls_later=2, **counters):
        return self.add(STEP, struct.pack("<IIIIQ", parent, site, flags, 0, calls_later), **counters)

    def allocation(self, site, size, device_size, **counters):
        return self.add(ALLOCATION, struct.pack("<IIQQQ", site, 1, site, size, device_size), **counters)

    def python_frame(self, file, function, line, caller=0, flags=0):
        return self.add(PYTHON_FRAME, struct.pack("<IIII", caller, line, flags, 0), file, function)

    def thread(self, calls, reads=0, running="", site=0, last_node=0, launches=0):
        """A process with none has made one call. `last_node` is what the thread's last call counted."""
        self.threads.append(
            struct.pack(
                "<QQIIQQI4xQ16x", calls, reads, function_tag(running), site, 0, calls, last_node, launches
            )
        )

    def code_object(self, name="kernels.co"):
        """The file of that name belongs beside the records."""
        return self.add(MODULE, struct.pack("<Qq24xI4x", 0, 0, 1), name, "")

    def kernel_event(
        self,
        kind,
        stack,
        launch=0,
        action="write",
        address_kind="null",
        address=0,
        size=4,
        thread=(0, 0, 0),
        block=(0, 0, 0),
        shape=(1, 1, 1, 64, 1, 1),
        allocation=(0, 0),
        allocated=0,
        freed=0,
        earlier=(0, "read", (0, 0, 0)),
        kernel="_Z4fillPi",
        text="",
        **counters,
    ):
        """`allocation` is a base and a size; `earlier` a stack, an action and a thread."""
        earlier_stack, earlier_action, earlier_thread = earlier
        body = struct.pack(
            "<5I",
            EVENT_KINDS.index(kind),
            ADDRESS_KINDS.index(address_kind),
            launch,
            stack,
            ACTIONS.index(action),
        )
        body += struct.pack(
            "<4I8x9I", earlier_stack, ACTIONS.index(earlier_action), allocated, freed, *block, *shape
        )
        body += b"".join(struct.pack("<Q4I", address, size, *each) for each in (thread, earlier_thread))
        return self.add(KERNEL_EVENT, body + struct.pack("<QQ", *allocation), kernel, text, **counters)

    def fault(self, site=0, flags=0, **counters):
        """With no site, the runtime has aborted."""
        code, name = (700, "hipErrorIllegalAddress") if site else (0, "")
        return self.add(
            FAULT, struct.pack("<IiI4x", site, code, flags | (0 if site else ABORTED)), name, **counters
        )

    def launch(self, site, number, kernel="_Z4fillPi", stream=0, device=0):
        return self.add(LAUNCH, struct.pack("<QQiI", number, stream, device, site), kernel, mutable_size=8)

    def wait(self, number, stream=ALL_STREAMS, device=0):
        return self.add(WAIT, struct.pack("<QQi4x", number, stream, device), mutable_size=8)

    def refusal(self, failure, reason, shape=(1, 1, 1, 64, 1, 1), shared_bytes=0):
        """The failure needs the flag OF_LAUNCH."""
        return self.add(REFUSAL, struct.pack("<I4x6IQ", failure, *shape, shared_bytes), reason)

    def note(self, sentence, cause):
        return self.add(NOTE, b"", sentence, cause)

    def stale(self, origin=0x10, reader=0x20, test=""):
        failure = self.failure(self.site("hipMalloc", origin))
        self.step(failure, self.site("hipGetLastError", reader, test=test), STICKY_READ | CLEARED)
        return self

    def content(self, version=VERSION, write_errno=0, dropped=0, exit_status=0):
        """An exit status of None stands for a process that was killed."""
        threads = self.threads or [struct.pack("<Q64x", 1)]
        # Nothing refers to a thread, so any id will do.
        body = b"".join([encode(2**20, THREAD, each, (), mutable_size=72) for each in threads] + self.entries)
        ending = (exit_status is not None, exit_status or 0)
        return (
            b"HIPERREC"
            + struct.pack("<IiQQII", version, write_errno, dropped, 40 + len(body), *ending)
            + body
        )

    def save(self, folder, name="app", **header):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.hiperr").write_bytes(self.content(**header))
        return folder


@dataclass
class Entry:
    id: int
    type: int
    count: int
    structure: bytes
    texts: list

    def fields(self, layout):
        return struct.unpack_from("<" + layout, self.structure)


def entries_in(folder):
    """The entries of the one record file there, by id."""
    [file] = folder.glob("*.hiperr")
    content, at, entries = file.read_bytes(), 40, {}
    while at < len(content):
        count, size, number, kind, structure_size = struct.unpack_from("<8xQ16xIIIH", content, at)
        body = content[at + 48 : at + size]
        texts = body[structure_size:].decode().split("\0")
        entries[number] = Entry(number, kind, count, body[:structure_size], texts)
        at += size
    return entries
