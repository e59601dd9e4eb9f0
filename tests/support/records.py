"""Writes record files as docs/dev/records.md describes them, for histories that no short program has."""

import struct
from string import ascii_lowercase, ascii_uppercase, digits

PROCESS, MODULE, STACK, SITE, FAILURE, STEP, ALLOCATION, NOTE, THREAD, SHARE, CHANGE, PYTHON_FRAME = range(
    1, 13
)
UNSTORED, NOT_READY, CHEVRON, INJECTED, LIMITED, PERMANENT, UNSEEN = (1 << bit for bit in range(7))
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


class Records:
    """One process. Its module is missing unless one is named, so that every result counts as used."""

    def __init__(self, host="node", pid=7, rank=-1, program="/opt/suite/app", module="/opt/suite/libapp.so"):
        self.entries = []
        self.add(PROCESS, struct.pack("<iiII", pid, rank, 0, 0), host, program, "libamdhip64.so.6", "native")
        self.module = self.add(MODULE, struct.pack("<Qq", 0, 0), str(module), "")

    def add(self, kind, body, *texts, count=1, repeats=0, untracked=0):
        structure_size = len(body) if kind > NOTE else 0
        body += b"".join(text.encode(errors="surrogateescape") + b"\0" for text in texts)
        body += bytes(-len(body) % 8)
        checked = struct.pack("<IIII", 48 + len(body), len(self.entries) + 1, kind, structure_size) + body
        self.entries.append(
            b"ENTY" + struct.pack("<IQQQ", checksum(checked), count, repeats, untracked) + checked
        )
        return len(self.entries)

    def site(self, call, *offsets, test="", python=0):
        stack = self.add(STACK, b"".join(struct.pack("<IIQ", self.module, 0, offset) for offset in offsets))
        return self.add(SITE, struct.pack("<II", stack, python), call, test and f"{test} (call)")

    def failure(self, site, flags=0, error="hipErrorOutOfMemory", kernel="", size=0, related=0, **counters):
        return self.add(
            FAILURE, struct.pack("<IiIIQ", site, 2, flags, related, size), error, kernel, **counters
        )

    def step(self, parent, site, flags, calls_later=2, **counters):
        return self.add(STEP, struct.pack("<IIIIQ", parent, site, flags, 0, calls_later), **counters)

    def allocation(self, site, size, device_size, **counters):
        return self.add(ALLOCATION, struct.pack("<IIQQQ", site, 1, site, size, device_size), **counters)

    def python_frame(self, file, function, line, caller=0, flags=0):
        return self.add(PYTHON_FRAME, struct.pack("<IIII", caller, line, flags, 0), file, function)

    def thread(self, calls, reads=0, running=""):
        """Counts only in a file of version 2."""
        return self.add(THREAD, bytes(80), count=calls, repeats=reads, untracked=function_tag(running))

    def note(self, sentence, cause):
        return self.add(NOTE, b"", sentence, cause)

    def stale(self, origin=0x10, reader=0x20, test=""):
        failure = self.failure(self.site("hipMalloc", origin))
        self.step(failure, self.site("hipGetLastError", reader, test=test), STICKY_READ | CLEARED)
        return self

    def content(self, version=1, write_errno=0, dropped=0):
        entries = b"".join(self.entries)
        size = struct.pack("<Q", 32 + len(entries)) if version > 1 else b""
        return b"HIPERREC" + struct.pack("<IiQ", version, write_errno, dropped) + size + entries

    def save(self, folder, name="app", **header):
        folder.mkdir(parents=True, exist_ok=True)
        (folder / f"{name}.hiperr").write_bytes(self.content(**header))
        return folder
