"""Where the benchmark runs, and the setups that it compares there."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from support import harness
from support.nvidia import LIBRARY as NVIDIA_LIBRARY
from support.nvidia import MODES

Settings = dict[str, object]


@dataclass
class Setup:
    """One column of the table. A rival cannot be gone around, so it is compared with a bare process."""

    name: str
    env: Settings = field(default_factory=dict)
    tracer: list[str] = field(default_factory=list)
    rival: bool = False


@dataclass
class Platform:
    program: Path
    library: Path
    env: Settings
    rivals: list[Setup]

    def command(self, setup: Setup, *args: str) -> tuple[list[str | Path], Settings]:
        """The command and its environment. A tracer must not load the libraries that are meant for HIP."""
        if setup.tracer:
            settings = [f"{name}={value}" for name, value in self.env.items()]
            return [*setup.tracer, "env", *settings, self.program, *args], {}
        return [self.program, *args], self.env | setup.env

    def shim(self, name: str, **settings: str) -> Setup:
        return Setup(name, harness.preloaded(**settings) | {"LD_PRELOAD": self.library})

    def shims(self, records: str) -> list[Setup]:
        """Each mode as a plain preload, then as the launcher sets it up."""
        return [self.shim(mode, mode=mode) for mode in MODES] + [
            self.shim(f"{mode}, recording", mode=mode, log="off", record_dir=records) for mode in MODES
        ]


def ltrace(prefix: str, library: str) -> Setup:
    functions = f"{prefix}*@{library}*+__{prefix}*@{library}*"
    return Setup("ltrace", tracer=["ltrace", "-o", os.devnull, "-L", "-x", functions], rival=True)


def software_gpu() -> Platform:
    folder = harness.BUILD / "bench"
    env = {"LD_LIBRARY_PATH": (folder / "library-path").read_text(), "SOFTHSA_MEM_MB": 16384}
    env["SOFTHSA_EXECUTE"] = 0  # so that the bare time is the runtime's alone
    log = Setup("AMD_LOG_LEVEL=3", {"AMD_LOG_LEVEL": 3}, rival=True)
    return Platform(folder / "calls", harness.LIBRARY, env, [log, ltrace("hip", "libamdhip64")])


def nvidia_gpu(release: str) -> Platform:
    program = harness.BUILD / f"nvidia/{release}/calls"
    return Platform(program, NVIDIA_LIBRARY, {}, [ltrace("cuda", "libcudart")])
