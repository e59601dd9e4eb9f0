"""A fault in a kernel reaches the program in every mode, and the report names its suspects."""

import re

import pytest
from support import harness
from support.cases import launch
from support.nvidia import each_mode, each_release, needs_gpu, preloaded, program

pytestmark = [needs_gpu, each_release]


@each_mode
def test_a_fault_reaches_the_program_as_it_does_bare(release, mode):
    command = [program(release, "kernel_fault")]
    bare, shimmed = harness.run(command), harness.run(command, preloaded(mode=mode))
    assert shimmed.stdout == bare.stdout
    for step in ("wait", "peek", "read", "next launch's check", "allocation", "last wait"):
        assert f"\n{step}: fault\n" in shimmed.stdout


def run_steps(release, steps, folder, env=None):
    return launch(folder, [program(release, "launches"), *steps.split()], env=env)


@pytest.mark.parametrize("kernel", ["wild", "trap"])
def test_the_suspects_are_the_launches_since_the_last_wait(release, kernel, tmp_path):
    process, findings = run_steps(release, f"late wait early {kernel} wait get free", tmp_path)
    assert [finding["kind"] for finding in findings] == ["fault"], process.stderr
    assert re.findall(r"suspect: (\w+)", process.stderr) == [kernel, "early"]
    assert "CUDA_LAUNCH_BLOCKING=1" in findings[0]["fix"]


def test_where_launches_block_the_kernel_is_named(release, tmp_path):
    process, findings = run_steps(release, "early wild late wait", tmp_path, {"CUDA_LAUNCH_BLOCKING": 1})
    assert [(finding["kind"], finding["kernel"]) for finding in findings] == [("fault", "wild")], (
        process.stderr
    )


def test_the_suspects_outlive_an_abort(release, tmp_path):
    process, _ = run_steps(release, "wild wait abort", tmp_path)
    assert re.findall(r"suspect: (\w+)", process.stderr) == ["wild"]


def test_correct_launches_are_silent(release, tmp_path):
    process, findings = run_steps(release, "many late-elsewhere copy wait get", tmp_path)
    assert (process.returncode, findings) == (0, [])


@pytest.mark.parametrize(
    ("step", "reason"),
    [
        ("empty", "the grid is empty"),
        ("large", "2048 threads; the card allows 1024"),
        ("bounds", "1024 threads; the kernel's launch bounds and registers allow 256"),
        ("shared", "1048576 bytes of dynamic shared memory; this kernel can have 49152"),
    ],
)
def test_a_refused_launch_says_why_and_its_error_stays(release, step, reason, tmp_path):
    steps = f"{step} early peek peek"
    process, findings = run_steps(release, steps, tmp_path)
    assert {finding["refusal"] for finding in findings} == {reason}, process.stderr
    assert process.stdout == harness.run([program(release, "launches"), *steps.split()]).stdout
