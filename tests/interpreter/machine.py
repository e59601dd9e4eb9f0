"""Assembles gfx90a code and runs it on the interpreter, through driver.c."""

import re
import struct
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from support.harness import on

RUNNING, WAITING, TAKEN, DONE, FAULTED = range(5)
MEMORY, APERTURE, INSTRUCTION, TRAP, LAUNCH = range(5)
ENTRY, SLOT = 64, 2048
DEFAULT_MODE = 0xF0  # round to nearest, and keep denormals

# The comgr of each HIP release, and the code for processors without AVX2.
MACHINES = {"5": ("5", "1"), "7": ("7", "1"), "baseline": ("7", "0")}


def assemble(sources):
    """The machine code of each source, ended by s_endpgm."""
    text = "".join(f"{source}\ns_endpgm\n.p2align {SLOT.bit_length() - 1}\n" for source in sources)
    with tempfile.TemporaryDirectory() as folder:
        target = ["-triple=amdgcn-amd-amdhsa", "-mcpu=gfx90a", "-filetype=obj", "-o", "code.o"]
        subprocess.run(
            ["llvm-mc-15", *target], input=text.replace(";", "\n"), text=True, cwd=folder, check=True
        )
        subprocess.run(["llvm-objcopy-15", "-Obinary", "-j.text", "code.o", "code"], cwd=folder, check=True)
        code = Path(folder, "code").read_bytes()
    assert len(code) == SLOT * len(sources)
    return [code[start : start + SLOT] for start in range(0, len(code), SLOT)]


@dataclass
class Outcome:
    state: int
    interrupts: int
    kind: int
    mode_changed: int
    pc: int
    address: int
    text: str
    memory: bytes

    def words(self):
        assert self.state == DONE, self.text
        return list(struct.unpack(f"{len(self.memory) // 4}I", self.memory))


class Machine:
    """A kernel starts with the scratch buffer in s[0:3], the memory's address in s[4:5], its workgroup's
    numbers in s6, s7 and s8, and its work-item's in v0."""

    def __init__(self, name):
        runtime, avx2 = MACHINES[name]
        command = on(runtime, "tests/interpreter/interpreter-driver", avx2)
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def close(self):
        self.process.communicate()
        assert self.process.returncode == 0

    def run(
        self,
        code,
        memory=bytes(4096),
        *,
        grid=(64, 1, 1),
        workgroup=(64, 1, 1),
        lds=4096,
        scratch=64,
        mode=DEFAULT_MODE,
        ieee=True,
        threads=1,
        slices=100_000,
        descriptor_at=0,
        entry=ENTRY,
    ):
        if isinstance(code, str):
            (code,) = assemble([code])
        resources = (mode << 12 | 1 << 21 | ieee << 23, 6 << 1 | 7 << 7)
        image = struct.pack("<16xq24xIIH6x", entry, *resources, 0b1001) + code
        packet = struct.pack("<4x3H2x5IQ24x", *workgroup, *grid, scratch, lds, descriptor_at)
        self.process.stdin.write(
            packet + struct.pack("4I", len(image), len(memory), threads, slices) + image + memory
        )
        self.process.stdin.flush()
        answer = struct.Struct("4I2q256s")
        *numbers, text = answer.unpack(self.process.stdout.read(answer.size))
        return Outcome(
            *numbers, re.sub("\0.*", "", text.decode(), flags=re.S), self.process.stdout.read(len(memory))
        )
