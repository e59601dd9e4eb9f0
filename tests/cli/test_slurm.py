"""The manual's example for Slurm, on a real cluster of two nodes that has only a loopback interface."""

import os
import re
import shutil

import pytest
from support.harness import BUILD, HIPERR, SOURCE, checked, hiperr, run, slow
from support.reports import read_report

PACKAGES = ["slurmctld", "slurmd", "slurm-client", "slurm-wlm-basic-plugins", "liblua5.1-0"]
FETCH = """source "$0"; source /etc/os-release; folder=$(cache_folder)/slurm
           unpack_debian_packages "$folder" "$VERSION_CODENAME" "$@" && echo "$folder" """
ISOLATED = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]


@slow
def test_the_example_merges_four_tasks_and_misses_none(tmp_path):
    if os.getuid() != 0 or not shutil.which("ip") or run([*ISOLATED, "true"]).returncode != 0:
        pytest.skip("the cluster needs root, iproute2 and the right to make namespaces")
    slurm = checked(["bash", "-c", FETCH, SOURCE / "scripts/lib/debian.sh", *PACKAGES]).stdout.strip()
    if not os.path.exists(f"{slurm}/usr/lib/x86_64-linux-gnu/slurm-wlm/auth_none.so"):
        pytest.skip("this release of Slurm cannot run without authentication")
    example = re.search(r"^srun .*\n.*\n", (SOURCE / "docs/ci.md").read_text(), re.MULTILINE)[0]
    example = example.replace("/shared", str(tmp_path)).replace("hiperr run", "hiperr run --soft-gpu")
    (tmp_path / "job").write_text("#!/bin/sh\n" + example.replace("./solver", "./solver stale"))
    shutil.copy(BUILD / "tests/cli/allocations", tmp_path / "solver")

    submit = ["sbatch", "--wait", "--nodes", 2, "--ntasks", 4, "--output", "output", "job"]
    path = {"PATH": f"{HIPERR.parent}:{os.environ['PATH']}"}
    result = run([*ISOLATED, SOURCE / "tests/cli/slurm.sh", slurm, *submit], path, cwd=tmp_path)
    assert result.returncode == 1, result.stderr
    assert "ranks 0-3" in (tmp_path / "output").read_text()

    (records,) = tmp_path.glob("records-*")
    shutil.rmtree(next(records.iterdir()))
    hiperr("report", "--json", tmp_path / "r", records)
    assert read_report(tmp_path / "r").causes == ["missing-shard"]
