"""A real application: PyTorch trains, and recovers from running out of memory, the same under hiperr."""

import re

import pytest
from support import harness
from support.cases import launch
from support.nvidia import each_mode, needs_gpu
from support.programs import marked_line

pytestmark = needs_gpu
TRAINING = ["python3", harness.SOURCE / "tests/gpu/training.py"]


@pytest.fixture(scope="module")
def bare():
    process = harness.run(TRAINING)
    if "No module named" in process.stderr:
        pytest.skip("the python3 on PATH has no PyTorch")
    assert process.returncode == 0, process.stderr
    assert "out of memory" in process.stdout
    return process.stdout


@each_mode
def test_the_results_are_identical(bare, mode, tmp_path):
    process, findings = launch(tmp_path, TRAINING, "--mode", mode, "--log", "errors")
    assert (process.returncode, process.stdout) == (0, bare)
    # The allocator clears each failure that it recovers from, so there is nothing to report.
    assert re.search(r"cudaMalloc.*cudaErrorMemoryAllocation", process.stderr)
    assert findings == [], process.stderr


def test_it_recovers_from_the_limit_s_out_of_memory(bare, tmp_path):
    process, findings = launch(tmp_path, TRAINING, "--memory-limit", "2G")
    assert (process.returncode, process.stdout) == (0, bare)
    assert "total capacity of 2.00 GiB" in process.stderr
    assert findings == [], process.stderr


def test_a_stale_error_names_both_lines_of_the_script(bare, tmp_path):
    script = harness.SOURCE / "tests/gpu/pins_twice.py"
    process, findings = launch(tmp_path, ["python3", script])
    assert [finding["kind"] for finding in findings] == ["stale"], process.stderr
    report = process.stderr[process.stderr.index("hiperr: error") :]
    assert re.search(rf"left by cudaHostRegister.*{marked_line(script, 'origin')}", report), report
    assert re.search(rf"read by cudaGetLastError.*{marked_line(script, 'reader')}", report), report
    assert "HIP 7.0" not in report


BAD_INDEX = harness.SOURCE / "tests/gpu/bad_index.py"


def test_the_indexing_kernel_is_a_suspect_of_a_bad_index(bare, tmp_path):
    process, findings = launch(tmp_path, ["python3", BAD_INDEX])
    assert (process.stdout, [finding["kind"] for finding in findings]) == ("caught\n", ["fault"]), (
        process.stderr
    )
    assert re.search(r"suspect: .*index_elementwise_kernel", process.stderr), process.stderr


def test_where_launches_block_a_bad_index_gets_its_line(bare, tmp_path):
    process, findings = launch(tmp_path, ["python3", BAD_INDEX], env={"CUDA_LAUNCH_BLOCKING": 1})
    assert [finding["kind"] for finding in findings] == ["fault"], process.stderr
    assert re.search(
        rf"launched by .*index_elementwise_kernel.*{marked_line(BAD_INDEX, 'launch')}", process.stderr
    ), process.stderr
