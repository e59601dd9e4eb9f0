"""scripts/check_layers.py, on small trees that keep or break each of its rules."""

import json
import sys

import pytest
from support.harness import SOURCE, run

LAYERS = "common tool/low tool/high\n\nother"
SOUND = {
    "common/names.c": "int names;",
    "tool/low/base.h": "",
    "tool/low/base.c": '#include "tool/low/base.h"\nextern int names; int base(void) { return names; }',
    "tool/high/top.h": "",
    "tool/high/top.c": '#include "tool/low/base.h"\nint base(void); int top(void) { return base(); }',
    "other/side.h": "",
}


def check(folder, changes):
    root, objects = folder / "source", folder / "build/tool"
    objects.mkdir(parents=True)
    commands = []
    for name, text in (SOUND | changes | {"layers.txt": LAYERS}).items():
        file = root / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text + "\n")
        if file.suffix == ".c":
            command = f"cc -I{root} -o {file.stem}.o -c {file}"
            run(command.split(), cwd=objects, check=True)
            commands.append({"directory": str(objects), "command": command, "file": str(file)})
    (folder / "build/compile_commands.json").write_text(json.dumps(commands))
    return run([sys.executable, SOURCE / "scripts/check_layers.py", root, folder / "build"])


def test_a_sound_tree_passes(tmp_path):
    result = check(tmp_path, {})
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (
            {"tool/low/up.h": '#include "tool/high/top.h"'},
            "tool/low/up uses tool/high/top, which lies in a higher",
        ),
        (
            {"tool/low/up.c": "int top(void); int up(void) { return top(); }"},
            "tool/low/up uses tool/high/top",
        ),
        ({"tool/low/up.h": '#include "other/side.h"'}, "belongs to another part"),
        ({"common/up.h": '#include "tool/low/base.h"'}, "belongs to another part"),
        ({"tool/new/thing.c": "int thing;"}, "tool/new/thing lies in no layer"),
        (
            {
                "tool/low/ping.c": "int pong(void); int ping(void) { return pong(); }",
                "tool/low/pong.c": "int ping(void); int pong(void) { return ping(); }",
            },
            "these modules use each other",
        ),
    ],
)
def test_each_breach_is_named(tmp_path, changes, message):
    result = check(tmp_path, changes)
    assert result.returncode == 1
    assert message in result.stderr
