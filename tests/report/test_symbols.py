"""Functions, lines and test names, from whatever the binaries still hold."""

import shutil
from pathlib import Path

import pytest
from support import harness
from support.programs import build, line_of, record
from support.reports import report

HERE = Path(__file__).parent
SOURCE = HERE / "two_sites.c"
ORIGIN = ("probe", str(SOURCE), line_of(SOURCE, "1001"))


def position(frame):
    return frame["function"], frame["file"], frame["line"]


def origin_in(folder, *args):
    process, document = report(folder, *args)
    [finding] = document["findings"]
    return process, finding["origin"]["frames"][0]


@pytest.mark.parametrize("flags", ["-g", "-gdwarf-4 -gz -no-pie", "-g -gsplit-dwarf", "-g -flto"])
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_inlined_frames(compiler, flags, tmp_path):
    program = build(tmp_path / "app", SOURCE, "-O1", *flags.split(), compiler=compiler, cwd=tmp_path)
    _, document = report(record(tmp_path / "records", program, "a"))
    [finding] = document["findings"]
    assert position(finding["origin"]["frames"][0]) == ORIGIN
    assert finding["origin"]["frames"][0]["module"] == str(program)
    assert [position(frame) for frame in finding["reader"]["frames"][:2]] == [
        ("check", str(SOURCE), line_of(SOURCE, "hipGetLastError")),
        ("probe", str(SOURCE), line_of(SOURCE, "after a")),
    ]


def test_stripped_binaries_give_module_and_offset_until_the_debug_file_is_there(tmp_path):
    program = build(tmp_path / "app", SOURCE, "-g")
    debug, away = tmp_path / "app.debug", tmp_path / "away"
    harness.run(["objcopy", "--only-keep-debug", program, debug], check=True)
    harness.run(["objcopy", "--strip-all", f"--add-gnu-debuglink={debug}", program], check=True)
    records = record(tmp_path / "records", program, "a")

    debug.rename(away)
    process, frame = origin_in(records)
    assert position(frame) == (None, None, None)
    assert f" app+{frame['offset']:#x}\n" in process.stderr
    away.rename(debug)
    assert position(origin_in(records)[1]) == ORIGIN


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_a_rebuilt_binary_is_not_trusted_but_its_copy_under_the_sysroot_is(build_id, tmp_path):
    program = build(tmp_path / "app", SOURCE, "-g", f"-Wl,--build-id={build_id}")
    records = record(tmp_path / "records", program, "a")
    copy = tmp_path / "root" / program.relative_to("/")
    copy.parent.mkdir(parents=True)
    shutil.copy(program, copy)
    build(program, SOURCE, "-g", "-O2", f"-Wl,--build-id={build_id}")

    process, document = report(records)
    assert f"{program} was rebuilt or replaced since the run" in process.stderr
    assert (document.kinds, document.causes) == ([], ["missing-binary"])
    program.unlink()
    assert f"{program} is missing or unreadable" in report(records)[0].stderr
    for sysroot in (tmp_path / "root", copy.parent):
        process, frame = origin_in(records, "--sysroot", sysroot)
        assert position(frame) == ORIGIN
        assert "note" not in process.stderr


def test_the_line_of_a_launch_lies_beyond_nvccs_stubs(tmp_path):
    source = HERE / "nvcc_stubs.cpp"
    _, document = report(record(tmp_path / "records", build(tmp_path / "app", source, "-g", compiler="g++")))
    first = line_of(source, "int main") + 1
    assert [position(finding["origin"]["frames"][0]) for finding in document["findings"]] == [
        ("main", str(source), line) for line in range(first, first + 3)
    ]
