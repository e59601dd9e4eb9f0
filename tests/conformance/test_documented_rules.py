"""The table in docs/dev/rules.md says what the real runtimes and the modes answer."""

import pytest
from conformance.pairings import is_reader, play
from support.harness import RUNTIMES, SOURCE, preloaded

COLUMNS = {"5": "5.2", "6": "6.4, `legacy`", "6-preview": "7.2, `sticky`", "7": "7.2, `sticky`"}


def documented(column):
    section = (
        (SOURCE / "docs/dev/rules.md").read_text().split("\n## Answers by release\n")[1].split("\n## ")[0]
    )
    lines = [line for line in section.splitlines() if line.startswith("|")]
    header, _, *rows = ([cell.strip() for cell in line.strip("|").split("|")] for line in lines)
    assert len(rows) > 10
    return {row[0].strip("`"): row[header.index(column)].replace("-", "missing").split() for row in rows}


def readers_answers(runtime, scripts, env=None):
    return {
        script: [answer for step, answer in zip(script.split(), answers, strict=True) if is_reader(step)]
        for script, answers in zip(scripts, play(runtime, scripts, env=env), strict=True)
    }


@pytest.mark.parametrize("runtime", COLUMNS)
def test_release(runtime):
    table = documented(COLUMNS[runtime])
    assert readers_answers(runtime, list(table)) == table


@pytest.mark.parametrize("runtime", RUNTIMES)
@pytest.mark.parametrize(("mode", "reference"), [("legacy", "6"), ("sticky", "7")])
def test_mode(runtime, mode, reference):
    table = documented(COLUMNS[reference])
    assert readers_answers(runtime, list(table), preloaded(mode=mode, log="off")) == table
