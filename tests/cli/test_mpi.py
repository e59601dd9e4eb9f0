"""Four ranks of Open MPI on this machine, which talk over shared memory."""

import shutil

import pytest
from support.harness import BUILD, HIPERR, checked, on, require
from support.programs import LOCAL_MPI
from support.reports import read_report

MPIRUN = f"mpirun -n 4 {LOCAL_MPI}".split()


@pytest.fixture
def program():
    require(shutil.which("mpirun") and (BUILD / "tests/cli/mpi_ranks").exists(), "Open MPI")
    return on("7", "tests/cli/mpi_ranks")


def assert_one_finding_from_four_ranks(path):
    (finding,) = read_report(path)["findings"]
    assert (finding["kind"], finding["count"], finding["ranks"]) == ("stale", 4, [0, 1, 2, 3])


def test_hiperr_around_mpirun(program, tmp_path):
    result = checked([HIPERR, "run", "--mode", "legacy", "--json", tmp_path / "r", "--", *MPIRUN, *program])
    assert result.stdout == "skipped; passed\n" * 4
    assert_one_finding_from_four_ranks(tmp_path / "r")


def test_mpirun_around_hiperr(program, tmp_path):
    own_report = 'exec "$0" run --record-dir records --json rank$OMPI_COMM_WORLD_RANK -- "$@"'
    result = checked([*MPIRUN, "sh", "-c", own_report, HIPERR, *program], cwd=tmp_path)
    assert result.stdout == "skipped; failed\n" * 4
    for rank in range(4):
        assert [finding["ranks"] for finding in read_report(tmp_path / f"rank{rank}")["findings"]] == [[rank]]
    checked([HIPERR, "report", "--json", "r", "records"], cwd=tmp_path)
    assert_one_finding_from_four_ranks(tmp_path / "r")


def test_correct_ranks_pass_the_gate_with_no_gap(program, tmp_path):
    checked([HIPERR, "run", "--error-exitcode", 9, "--json", tmp_path / "r", "--", *MPIRUN, *program, "fits"])
    checked([*MPIRUN, HIPERR, "run", "--record-dir", tmp_path / "records", "--", *program, "fits"])
    checked([HIPERR, "report", "--error-exitcode", 9, "--json", tmp_path / "merged", tmp_path / "records"])
    for report in map(read_report, [tmp_path / "r", tmp_path / "merged"]):
        assert (report["processes"], report["gaps"], report["findings"]) == (4, [], [])
