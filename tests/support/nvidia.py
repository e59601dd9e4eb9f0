"""The programs that scripts/gpu-bundle builds for HIP's NVIDIA platform."""

from dataclasses import replace
from pathlib import Path

import pytest
from support import harness

LIBRARY = harness.BUILD / "lib/libhiperr-nvidia.so"
MODES = ["native", "legacy", "sticky"]

needs_gpu = pytest.mark.skipif(
    not Path("/dev/nvidiactl").exists(), reason="no NVIDIA GPU: there is no /dev/nvidiactl"
)
each_release = pytest.mark.parametrize("release", ["12", "13"])
each_mode = pytest.mark.parametrize("mode", MODES)


def program(release, name):
    folder = harness.BUILD / "nvidia" / release
    if not folder.exists():
        pytest.skip("the programs for NVIDIA are not built; scripts/gpu-bundle does that")
    return folder / name


def preloaded(**settings):
    return harness.preloaded(**settings) | {"LD_PRELOAD": LIBRARY}


def on_cuda(case):
    """A case as hiperr sees it here: HIP's headers turn each call into the CUDA runtime's."""
    names = {
        "hipErrorOutOfMemory": "cudaErrorMemoryAllocation",
        "hipLaunchKernel": "(__)?cudaLaunchKernel",
    }

    def rename(name):
        return name and names.get(name, name.replace("hip", "cuda"))

    if case.name == "out_of_memory":
        case = replace(case, reader_marker="CUB reads here")
    return replace(case, error=rename(case.error), call=rename(case.call), reader=rename(case.reader))
