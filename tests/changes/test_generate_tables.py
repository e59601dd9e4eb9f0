"""scripts/generate_tables.py adds to the tables, says what it added, and loses nothing."""

import shutil
import sys

from support.harness import SOURCE, run, runtime_folder

TABLES = SOURCE / "common/tables"


def test_what_is_new_is_listed_and_newer_rows_stay(tmp_path):
    library = (runtime_folder("7") / "libamdhip64.so").resolve()
    tables = shutil.copytree(TABLES, tmp_path / "tables")
    removed = {
        "hip_functions.def": [
            "FUNCTION(hipMallocAsync, 0, ALLOCATE_ASYNC)",
            "FUNCTION(hipMemcpy2DToArray, 2, PLAIN)",
        ],
        "hip_errors.def": ["ERROR(hipErrorInvalidTexture, 912)"],
    }
    for name, lines in removed.items():
        kept = [line for line in (tables / name).read_text().splitlines() if line not in lines]
        (tables / name).write_text("\n".join(kept) + "\n")

    arguments = ["hip", "--include", library.parents[2] / "include", "--library", library, "--tables", tables]
    result = run([sys.executable, SOURCE / "scripts/generate_tables.py", *arguments])

    assert result.stdout.splitlines() == [
        "added FUNCTION(hipMallocAsync, 0, PLAIN): check its role in common/roles.h",
        "added FUNCTION(hipMemcpy2DToArray, 2, PLAIN)",
        "added ERROR(hipErrorInvalidTexture, 912)",
    ], result.stderr
    for table in TABLES.iterdir():
        wanted = table.read_text().replace("hipMallocAsync, 0, ALLOCATE_ASYNC", "hipMallocAsync, 0, PLAIN")
        assert (tables / table.name).read_text() == wanted
    assert "FUNCTION(hipGetProcAddress_spt, 0, LOOKUP)" in (tables / "hip_functions.def").read_text()
