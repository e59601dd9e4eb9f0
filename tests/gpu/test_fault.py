"""No mode hides a fault in a kernel."""

from support import harness
from support.nvidia import each_mode, each_release, needs_gpu, preloaded, program

pytestmark = [needs_gpu, each_release]


@each_mode
def test_a_fault_reaches_the_program_as_it_does_bare(release, mode):
    command = [program(release, "kernel_fault")]
    bare, shimmed = harness.run(command), harness.run(command, preloaded(mode=mode))
    assert shimmed.stdout == bare.stdout
    for step in ("wait", "peek", "read", "next launch's check", "allocation", "last wait"):
        assert f"\n{step}: fault\n" in shimmed.stdout
