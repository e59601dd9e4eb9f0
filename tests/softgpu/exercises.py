"""Starts the programs that are made of exercises."""

import resource

import pytest
from support.harness import RUNTIMES, on, run, slow

ILLEGAL_ADDRESS, LAUNCH_FAILURE = 700, 719

every_runtime = pytest.mark.parametrize("runtime", RUNTIMES)
# For what the release has no part in.
newest_runtime = pytest.mark.parametrize(
    "runtime", [runtime if runtime == "7" else pytest.param(runtime, marks=slow) for runtime in RUNTIMES]
)


def switch_core_dumps_off():
    """With them on, HIP 7 too aborts on a fault."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


class Program:
    def __init__(self, name):
        self.path = f"tests/softgpu/{name}"

    def start(self, runtime, *args, **settings):
        variables = {f"SOFTHSA_{name.upper()}": value for name, value in settings.items()}
        return run(on(runtime, self.path, *args), variables, preexec_fn=switch_core_dumps_off)

    def output(self, runtime, *args, **settings):
        result = self.start(runtime, *args, **settings)
        assert result.returncode == 0, result.stderr
        return result.stdout
