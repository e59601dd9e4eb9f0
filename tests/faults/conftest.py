"""Runs the program of mistakes on each release and at each level of optimisation."""

import resource

import pytest
from support import harness
from support.reports import watch


@pytest.fixture(autouse=True, scope="session")
def no_core_dumps():
    """With them on, HIP 7 too aborts on a fault."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, resource.getrlimit(resource.RLIMIT_CORE)[1]))


@pytest.fixture(
    params=[
        pytest.param(
            (runtime, level),
            id=runtime + level,
            marks=[] if (runtime, level) == ("7", "-O2") else harness.slow,
        )
        for runtime in harness.RUNTIMES
        for level in ("-O0", "-O2")
    ]
)
def make(request):
    """Makes one mistake under a gate, and gives the process and its report."""
    runtime, level = request.param

    def run(*name, options=(), **settings):
        command = [f"tests/faults/mistakes{level}", *name]
        return watch("run", command, "--error-exitcode", "9", *options, runtime=runtime, **settings)

    run.runtime = runtime
    return run
