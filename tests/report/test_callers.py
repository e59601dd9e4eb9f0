"""Which frames a finding shows, where the call has no source line or comes from Python."""

import json
import re
import sys
from pathlib import Path

import pytest
from support import harness
from support.programs import build, record
from support.reports import generated_for, report, write_all

HERE = Path(__file__).parent
SCRIPT = """import ctypes
hip = ctypes.CDLL("libamdhip64.so.5")
def probe():
    if hip.hipSetDevice(1000) != 0:
        hip.hipSetDevice(0)
        {fix}
probe()
print(hip.hipGetLastError())
"""


def run_script(folder, text):
    folder.mkdir()
    (folder / "tool.py").write_text(text)
    return record(folder / "records", sys.executable, folder / "tool.py")


@pytest.mark.parametrize(
    ("flags", "names"), [([], ["choose", "prepare", "vendor_solve"]), (["-s"], ["vendor_solve"])]
)
def test_without_debug_information_the_nearest_names_and_the_public_function_are_shown(
    flags, names, tmp_path
):
    library = build(tmp_path / "libvendor.so", HERE / "vendor_library.c", "-shared", "-fPIC", *flags)
    (tmp_path / "app.c").write_text("int vendor_solve(void);\nint main(void) { return !vendor_solve(); }\n")
    text = report(record(tmp_path / "records", build(tmp_path / "app", tmp_path / "app.c", library)))[
        0
    ].stderr
    assert re.findall(r"called from \S+ in (\S+)", text) == [*names, "main"]


def test_the_name_of_a_test_does_not_hide_the_only_name_of_the_function(tmp_path):
    source = tmp_path / "app.c"
    source.write_text("int hipSetDevice(int);\nint main(void) { return hipSetDevice(99) == 0; }\n")
    records = record(
        tmp_path / "records",
        "/usr/bin/env",
        "PYTEST_CURRENT_TEST=t",
        *harness.on("6", build(tmp_path / "app", source)),
    )
    assert re.search(r"app\+0x\w+ in main, in t\n", report(records)[0].stderr)


def test_every_format_speaks_of_the_script_and_its_fix_works(tmp_path):
    records = run_script(tmp_path / "before", SCRIPT.format(fix=""))
    text, document, suite, run = write_all(records, tmp_path, "--source-root", tmp_path)
    assert re.search(r"hipSetDevice +tool.py:4 in probe\n    called from tool.py:7 in <module>\n", text)
    assert re.search(r"hipGetLastError +tool.py:8 in <module>", text)
    assert "libffi" not in text + json.dumps(run) + suite.find("testcase/failure").text
    assert "from tool.py:4" in suite.find("testcase").get("name")
    location = run["results"][0]["locations"][0]["physicalLocation"]
    assert (location["artifactLocation"]["uri"], location["region"]["startLine"]) == ("before/tool.py", 4)
    assert generated_for(records).endswith("\nstale:^handled at tool.py:4$")

    [finding] = document["findings"]
    assert [frame["line"] for frame in finding["origin"]["python_frames"]] == [4, 7]
    fix = re.fullmatch(r"call (ctypes\S+) where the failure is handled, after tool.py:4", finding["fix"])[1]
    assert report(run_script(tmp_path / "after", SCRIPT.format(fix=fix)))[1]["findings"] == []


def test_a_suppression_of_leaks_does_not_hide_what_a_script_loses(tmp_path):
    records = run_script(
        tmp_path / "run", 'import ctypes\nctypes.CDLL("libamdhip64.so.5").hipSetDevice(99)\n'
    )
    (tmp_path / "leaks.supp").write_text("leak:*\n")
    _, document = report(records, "--suppressions", tmp_path / "leaks.supp")
    assert [finding["kind"] for finding in document["findings"]] == ["lost"]
