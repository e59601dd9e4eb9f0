"""The cases on the installed ROCm and a real AMD GPU."""

from pathlib import Path

import pytest
from support import harness
from support.cases import CASES, GRANTED, assert_case_on_a_gpu

pytestmark = pytest.mark.skipif(not Path("/dev/kfd").exists(), reason="no AMD GPU: there is no /dev/kfd")
SKIPPED = 77


@pytest.fixture(scope="module")
def own_rule():
    return "sticky" if harness.run([harness.BUILD / "kernels/out_of_memory"]).returncode else "legacy"


@pytest.mark.parametrize("mode", ["native", "legacy", "sticky"])
@pytest.mark.parametrize("case", CASES.values(), ids=str)
def test_case(case, mode, own_rule, tmp_path):
    program = harness.BUILD / "kernels" / case.name
    bare = harness.run([program, "--fixed"])
    if bare.returncode == SKIPPED:
        pytest.skip(bare.stdout)
    if "too large: granted" in harness.run([program]).stdout:
        case = GRANTED
    assert_case_on_a_gpu(case, program, mode, own_rule, tmp_path)
