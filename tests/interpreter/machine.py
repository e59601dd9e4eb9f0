"""Assembles code and runs it on the interpreter, through driver.c."""

import functools
import json
import re
import struct
import subprocess
from dataclasses import dataclass
from typing import NamedTuple

import pytest
from support.harness import on, run

RUNNING, WAITING, TAKEN, DONE, FAULTED = range(5)
MEMORY, APERTURE, ILLEGAL, TRAP, LAUNCH, NOT_BUILT, BOUNDS, RACE = range(8)
DESCRIPTOR, ENTRY, SLOT = 64, 128, 4096
DEFAULT_MODE = 0xF0  # round to nearest, and keep denormals

# The comgr of each HIP release, and the code for processors without AVX2.
MACHINES = {"5": ("5", "1"), "7": ("7", "1"), "baseline": ("7", "0")}


# Those whose instructions these releases know whole.
TARGETS_OF_LLVM = {15: ["gfx90a", "gfx1030"], 17: ["gfx90a", "gfx942", "gfx1030", "gfx1100"]}


@functools.cache
def system_llvm():
    """The release of LLVM in the system's hipcc and comgr: 15 with HIP 5.2, and 17 with 5.7."""
    return int(
        re.search(r"clang version (\d+)", run(["hipcc", "--offload-arch=gfx90a", "--version"]).stdout)[1]
    )


class Target(NamedTuple):
    name: str
    machine: int  # in the ELF header
    wave_size: int

    def __str__(self):
        return f"{self.name}-wave{self.wave_size}"

    def header(self):
        return struct.pack("<48xI12x", self.machine)

    def llvm_mc(self, *options, text):
        features = "+wavefrontsize64" if self.wave_size == 64 else "+wavefrontsize32"
        features += ",+real-true16" * self.name.startswith("gfx11")
        options = ["-triple=amdgcn-amd-amdhsa", f"-mcpu={self.name}", f"-mattr={features}", *options]
        command = on("7", "tests/interpreter/llvm-mc", *options)
        return subprocess.run(command, input=text.encode(), capture_output=True)


GFX90A, GFX942 = Target("gfx90a", 0x3F, 64), Target("gfx942", 0x4C, 64)
GFX1030, GFX1100, GFX1151 = (
    Target("gfx1030", 0x36, 32),
    Target("gfx1100", 0x41, 32),
    Target("gfx1151", 0x4A, 32),
)
GFX1030_WAVE64, GFX1100_WAVE64 = GFX1030._replace(wave_size=64), GFX1100._replace(wave_size=64)


def assemble(sources, target=GFX90A):
    """The machine code of each source, ended by s_endpgm."""
    text = "".join(f"{source}\ns_endpgm\n.p2align {SLOT.bit_length() - 1}\n" for source in sources)
    result = target.llvm_mc("-filetype=obj", text=text.replace(";", "\n"))
    assert result.returncode == 0, result.stderr.decode()
    # The code is the first section, and the headers of the sections are the next thing after a few names.
    assert len(result.stdout) // SLOT == 1 + len(sources)
    return [result.stdout[SLOT * i : SLOT * (i + 1)] for i in range(1, 1 + len(sources))]


@functools.cache
def assembled(source, target):
    return assemble([source], target)[0]


class Access(NamedTuple):
    pc: int
    callers: list
    thread: list
    address: int
    size: int
    is_write: bool


class Fault(NamedTuple):
    """Or a finding. Addresses count from the start of the image, or of the memory that was accessed."""

    kind: int
    access: Access
    earlier: Access
    workgroup: int
    address: int
    limit: int
    count: int
    text: str


@dataclass
class Outcome:
    state: int
    interrupts: int
    mode_changed: int
    fault: Fault | None
    findings: list
    memory: bytes

    def words(self):
        assert self.state == DONE, self.fault
        return list(struct.unpack(f"{len(self.memory) // 4}I", self.memory))


class Machine:
    """A kernel starts with the scratch buffer in s[0:3], the memory's address in s[4:5], its workgroup's
    numbers in s6, s7 and s8, and its work-item's in v0."""

    def __init__(self, name):
        self.runtime, avx2 = MACHINES[name]
        command = on(self.runtime, "tests/interpreter/interpreter-driver", avx2)
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def close(self):
        self.process.communicate()
        assert self.process.returncode == 0

    def knows(self, target):
        return self.runtime != "5" or target.name in TARGETS_OF_LLVM.get(system_llvm(), [target.name])

    def run(
        self,
        code,
        memory=bytes(4096),
        *,
        target=GFX90A,
        grid=None,
        workgroup=None,
        dimensions=3,
        lds=4096,
        scratch=64,
        mode=DEFAULT_MODE,
        ieee=True,
        threads=1,
        slices=100_000,
        descriptor_at=DESCRIPTOR,
        entry=ENTRY,
        allocated=None,
        races=False,
        library=None,
        unknown_is_tried=False,
    ):
        """The library is the code of a second code object, which follows the first."""
        if not (self.knows(target) or unknown_is_tried):
            pytest.skip("the comgr of HIP 5 is older than this target")
        code = assembled(code, target) if isinstance(code, str) else code
        workgroup = workgroup or (target.wave_size, 1, 1)
        resources = (mode << 12 | 1 << 21 | ieee << 23, 6 << 1 | 7 << 7 | dimensions - 1 << 11)
        properties = 0b1001 | (target.wave_size == 32) << 10
        own = (
            target.header() + struct.pack("<16xq24xIIH6x", entry - DESCRIPTOR, *resources, properties) + code
        )
        image = own + (target.header() + assembled(library, target) if library else b"")
        packet = struct.pack("<4x3H2x5IQ24x", *workgroup, *(grid or workgroup), scratch, lds, descriptor_at)
        sizes = (len(image), len(own), len(memory), allocated or len(memory))
        self.process.stdin.write(
            packet + struct.pack("7I4x", *sizes, threads, slices, races) + image + memory
        )
        self.process.stdin.flush()
        return self.read_outcome(len(memory))

    def read_outcome(self, memory_size):
        answers, faults = self.process.stdout, []
        while (line := answers.readline()).startswith(b"["):
            kind, access, earlier, *rest = json.loads(line)
            faults.append(
                Fault(kind, Access(*access), Access(*earlier), *rest, answers.readline().decode()[:-1])
            )
        state, *numbers = map(int, line.split())
        return Outcome(
            state, *numbers, faults.pop() if state == FAULTED else None, faults, answers.read(memory_size)
        )
