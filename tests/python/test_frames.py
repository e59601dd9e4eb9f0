"""A finding made under CPython points at the script's own lines."""

import re
import sysconfig

import pytest
from python.pythons import HERE, each_python, findings, place
from support import harness
from support.reports import watch

SHAPES = HERE / "shapes.py"
WITH_EXTENSION = {"PYTHONPATH": harness.BUILD / "tests/python"}
PRELUDE = 'import ctypes\nhip = ctypes.CDLL("libamdhip64.so.5")\n'
FAIL = "hip.hipHostRegister(None, ctypes.c_size_t(1), 0)"


def marked(word):
    lines = enumerate(SHAPES.read_text().splitlines(), 1)
    marks = [(number, re.search(f"# {word}: (.*)", line)) for number, line in lines]
    return [(SHAPES.name, number, mark[1]) for number, mark in marks if mark]


def assert_shapes(found, count):
    stale = [finding for finding in found if finding["kind"] == "stale"]
    ends = [(place(finding["origin"]["handler"]), place(finding["reader"]["handler"])) for finding in stale]
    assert sorted(ends) == list(zip(marked("left"), marked("read"), strict=True))
    assert {finding["count"] for finding in stale} == {count}
    others = [
        (finding["kind"], place(finding["origin"]["handler"])) for finding in found if finding not in stale
    ]
    assert others == [("lost", *marked("lost"))]


# After some dozen runs, the interpreter has specialised the instructions.
@each_python
@pytest.mark.parametrize("arguments", [[100], [2, "traced"]], ids=["specialised", "traced"])
def test_shapes(python, arguments):
    assert_shapes(findings(python, SHAPES, *arguments, env=WITH_EXTENSION), arguments[0])


@each_python
def test_a_shared_python_that_is_loaded_late(python):
    name = f"lib{python.name}.so.1.0"
    folders = [python.parents[1] / "lib", python.parents[1] / "lib" / sysconfig.get_config_var("MULTIARCH")]
    library = next((folder / name for folder in folders if (folder / name).exists()), None)
    if not library and python.name == "python3.15":
        pytest.skip("conda-forge's package of this release has no shared library")
    # Debian's needs the expat of its own suite.
    expat = folders[1] / "libexpat.so.1"
    env = WITH_EXTENSION | ({"LIBRARY_FIRST": expat} if expat.exists() else {})
    assert_shapes(findings("tests/python/python_embed", library, python, SHAPES, 1, env=env), 1)


@each_python
@pytest.mark.parametrize("runtime", harness.REFERENCES)
def test_the_text_names_both_lines_and_no_line_of_libffi(python, runtime, tmp_path):
    script = tmp_path / "pin.py"
    script.write_text(f"{PRELUDE}assert {FAIL}\nhip.hipSetDevice(0)\nprint(hip.hipGetLastError())\n")
    text = harness.hiperr("run", "--", *harness.on(runtime, python, script)).stderr
    assert re.search(r"left by hipHostRegister +pin\.py:3\b", text)
    assert re.search(r"read by hipGetLastError +pin\.py:5\b", text)
    assert re.search(r"fix: .*pin\.py:3", text)
    assert "libffi" not in text
    assert "(void)" not in text


@each_python
def test_the_line_to_change_lies_outside_installed_packages(python, tmp_path):
    package = tmp_path / "site-packages/gpu.py"
    package.parent.mkdir()
    package.write_text(
        f"{PRELUDE}def pin(depth): return pin(depth - 1) if depth else {FAIL} == 0\n"
        "def check(): return hip.hipSetDevice(0) + hip.hipGetLastError()\n"
    )
    script = tmp_path / "caf\udce9 \U0001f600.py"
    script.write_text("import gpu\ngpu.pin(50)\ngpu.check()\n")
    [finding] = findings(python, script, env={"PYTHONPATH": package.parent})
    assert [finding[end]["handler"]["line"] for end in ("origin", "reader")] == [2, 3]
    assert finding["origin"]["handler"]["file"].endswith(" \U0001f600.py")
    assert [place(frame) for frame in finding["origin"]["python_frames"][:-1]] == [("gpu.py", 3, "pin")] * 51


@each_python
def test_code_that_takes_the_place_of_freed_code_has_its_own_lines(python):
    loop = f"for line in range(1, 3000, 100): exec('\\n' * line + '[{FAIL}, hip.hipSetDevice(0), read()]')"
    found = findings(python, "-c", f"{PRELUDE}def read(): return hip.hipGetLastError() + 0\n{loop}")
    assert sorted(finding["origin"]["handler"]["line"] for finding in found) == list(range(2, 3001, 100))


@each_python
def test_unittest_names_the_class_in_every_release(python):
    _, document = watch("run", [python, "-m", "unittest", "cases"], cwd=harness.SOURCE / "tests/frameworks")
    tests = {finding["reader"]["test"] for finding in document["findings"]}
    assert tests == {"Plain.test_simple", "Plain.test_decorated", "InSetUp.*"}
