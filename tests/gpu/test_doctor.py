"""A CUDA runtime that is linked statically goes around the shim, and hiperr says so."""

from support import harness
from support.nvidia import each_release, needs_gpu, program

pytestmark = [needs_gpu, each_release]


def test_doctor_names_the_flag_that_mends_a_static_runtime(release):
    process = harness.hiperr("doctor", program(release, "static_runtime"))
    assert process.returncode != 0
    assert "-cudart shared" in process.stdout + process.stderr


def test_doctor_accepts_a_shared_runtime(release):
    process = harness.hiperr("doctor", program(release, "nobody_reads"))
    assert process.returncode == 0
    assert f"libcudart.so.{release}" in process.stdout + process.stderr


def test_a_gate_does_not_pass_on_a_static_runtime(release):
    assert (
        harness.hiperr("run", "--error-exitcode", 1, "--", program(release, "static_runtime")).returncode
        == 125
    )
