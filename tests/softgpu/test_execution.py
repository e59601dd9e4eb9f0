"""Kernels run as on a GPU: beside the host and each other, and into faults that HIP reports."""

import re
import signal

import pytest
from softgpu.exercises import ILLEGAL_ADDRESS, LAUNCH_FAILURE, Program, every_runtime, newest_runtime
from support.harness import REFERENCES, slow

PROGRAM = Program("softgpu-execution")
FAULT, OUT_OF_BOUNDS, FREED, OUTSIDE = 0, 1, 4, 5  # of softgpu/api/observer.h
INTERRUPTED = "softhsa: kernel wait_until_released is interrupted, as the process is ending\n"


@every_runtime
@pytest.mark.parametrize(
    "name",
    ["relocations", "kinds-of-memory", "graph", "wait-for-value", "heap", "fork"],
)
def test_exercise_gets_its_results(runtime, name):
    assert PROGRAM.output(runtime, name) == ""


@pytest.mark.parametrize("runtime", REFERENCES)
@pytest.mark.parametrize("name", ["mapped-memory", "launch-during-exit"])
def test_exercise_that_needs_hip_6(runtime, name):
    assert PROGRAM.output(runtime, name) == ""


@newest_runtime
@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("name", ["overlap", "cooperative"])
def test_waiting_for_other_waves_ends_on_any_number_of_threads(runtime, name, threads):
    assert PROGRAM.output(runtime, name, threads=threads) == ""


@pytest.mark.parametrize("threads", [1, 3])
def test_workers_start_with_the_first_launch(threads):
    before, after = map(int, re.findall(r"\d+", PROGRAM.output("7", "workers", threads=threads)))
    assert before == 0
    assert 1 <= after <= threads


@every_runtime
def test_hip_leaves_the_processors_to_the_kernel_that_it_waits_for(runtime):
    assert PROGRAM.output(runtime, "wait-without-spinning") == "0 0 0 0 "


@every_runtime
def test_kernel_prints(runtime):
    assert PROGRAM.output(runtime, "print", threads=1) == "number 42 of thread 0\nnumber 42 of thread 1\n"


def fault_line(runtime, result, error, kind="GPU fault"):
    """The one line about a fault, which HIP 7 survives and earlier releases do not."""
    if runtime == "7":
        assert result.returncode == 0, result.stderr
        assert result.stdout.endswith(f"synchronize={error}")
    else:
        assert result.returncode == -signal.SIGABRT, result.stderr
    [line] = re.findall("^softhsa: (.*)", result.stderr, re.MULTILINE)
    assert re.match(kind + r": kernel \w+, at 0x\w+ of its code object, in block \(0, 0, 0\), ", line)
    return line


@newest_runtime
@pytest.mark.parametrize(
    ("name", "kernel", "what"),
    [
        ("null", "count_up", "that is a null pointer"),
        ("plain-host-memory", "count_up", "that is the host's own memory"),
        ("use-after-free", "count_up", "that is in a freed allocation, 1048576 bytes of device memory"),
        ("peer", "count_up", "peer access is not enabled for 4000 bytes of device memory"),
        ("read-only", "count_up", "that is not allowed in 8 bytes of host memory"),
        ("closed", "copy_one", "that is not allowed in 8 bytes of host memory"),
        ("unmap", "wait_until_released", ""),
    ],
)
def test_a_fault_says_what_its_address_is(runtime, name, kernel, what):
    result = PROGRAM.start(runtime, name)
    line = fault_line(runtime, result, ILLEGAL_ADDRESS)
    assert f"kernel {kernel}," in line
    assert f"4 bytes at {result.stderr.split()[0]} " in line
    assert what in line


def test_a_mapping_has_the_access_that_was_set():
    line = fault_line("7", PROGRAM.start("7", "mapped-for-reading"), ILLEGAL_ADDRESS)
    assert re.search("kernel count_up, .* that is not allowed in 2097152 bytes of device memory", line)


def test_with_xnack_a_kernel_reaches_the_host_s_own_memory():
    assert PROGRAM.output("7", "plain-host-memory", isa="gfx90a:xnack+") == "synchronize=0"


def test_an_overrun_inside_the_page_is_printed_once_unless_checks_are_off():
    result = PROGRAM.start("7", "overrun-inside-the-page")
    [line] = result.stderr.splitlines()
    assert re.match(
        r"softhsa: out of bounds: kernel count_up, .* wrote 4 bytes at .* 0 bytes past the end", line
    )
    assert result.stdout == "synchronize=0"
    assert PROGRAM.start("7", "overrun-inside-the-page", checks=0).stderr == ""


@pytest.mark.parametrize("runtime", REFERENCES)
def test_a_pool_s_memory_is_judged_by_the_time_of_the_launch(runtime):
    assert PROGRAM.output(runtime, "observe-a-pool", threads=1).splitlines() == [
        f"count_up 6 {OUT_OF_BOUNDS} {OUTSIDE} 3840 3840 5 0 32",
        f"count_up 8 {OUT_OF_BOUNDS} {FREED} 0 3840 5 7 1",
    ]


def test_a_far_overrun_is_measured_from_what_the_kernel_was_given():
    event = PROGRAM.output("7", "observe-a-far-overrun")
    assert event == f"write_far 3 {FAULT} {OUTSIDE} {4 << 26} 4 1 0 1\n"


@slow
def test_a_long_kernel_says_how_far_it_is():
    line = "softhsa: 0 of 1 blocks are done after 10 s, in kernel wait_until_released\n"
    assert PROGRAM.start("7", "long").stderr == line


@every_runtime
def test_overrun_names_the_allocation_that_it_left(runtime):
    result = PROGRAM.start(runtime, "overrun")
    start = int(result.stderr.split()[0], 16) - 4096
    nearest = f"96 bytes past the end of the nearest allocation, 4000 bytes of device memory at {start:#x}"
    assert fault_line(runtime, result, ILLEGAL_ADDRESS).endswith(nearest)


@every_runtime
def test_failed_assertion_is_printed_and_traps(runtime):
    result = PROGRAM.start(runtime, "assert")
    assert "kernel insist," in fault_line(runtime, result, LAUNCH_FAILURE)
    assert "number == 1" in result.stderr


@every_runtime
def test_bytes_that_cannot_be_decoded_stop_the_kernel(runtime):
    result = PROGRAM.start(runtime, "no-instruction")
    assert "kernel meet_no_instruction," in fault_line(runtime, result, LAUNCH_FAILURE, "not built")


@every_runtime
def test_ctrl_c_ends_an_endless_kernel(runtime):
    assert PROGRAM.start(runtime, "interrupt", 0).returncode == -signal.SIGINT


@pytest.mark.parametrize(
    ("runtime", "args", "status"),
    [("5", ["leave-running"], 0), ("6", ["leave-running"], 0), ("7", ["interrupt", 1], 3)],
)
def test_exit_ends_an_endless_kernel(runtime, args, status):
    result = PROGRAM.start(runtime, *args)
    assert (result.returncode, result.stderr) == (status, INTERRUPTED)


@slow
def test_exit_waits_for_a_kernel_whose_blocks_keep_ending():
    result = PROGRAM.start("7", "leave-running-into-a-fault")
    assert result.stderr.startswith("softhsa: GPU fault: kernel fault_after_a_while, ")
