"""Writes the tables of docs/changes.md from the table of changes: PYTHONPATH=tests python3 -m changes.page"""

import re

from changes.table import CHANGES, CODES, SOURCE, UNDEFINED

PAGE = SOURCE / "docs/changes.md"
SECTIONS = {
    "refused": lambda row: row.before == 0,
    "always refused": lambda row: row.before == row.after,
    "destroyed": lambda row: row.after == UNDEFINED,
    "other code": lambda row: 0 < row.before != row.after > 0,
    "no failure": lambda row: row.after == 0,
}


def result(code):
    names = (f"`{name.removeprefix('hipError')}` ({code})" for name in CODES if CODES[name] == code)
    return {0: "success", UNDEFINED: "undefined"}.get(code) or next(names)


def markdown(section):
    groups = {}
    for row in filter(SECTIONS[section], CHANGES):
        if not re.search("^_Z|_spt$", row.function):
            groups.setdefault((row.condition, row.before, row.after), []).append(f"`{row.function}`")
    lines = ["| Functions | When | Change | 6.4 | 7.2 |", "|---|---|---|---|---|"]
    for (condition, before, after), functions in groups.items():
        effect = ", and invalidates" if condition.invalidates and after >= 900 else ""
        cells = [
            ", ".join(functions),
            condition.when,
            f"`{condition.word}`",
            result(before),
            result(after) + effect,
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def current_text():
    """The page, with the table that follows each marker written anew."""
    pattern = r"(?m)^(<!-- generated: (.*) -->\n)(\|.*\n)*"
    return re.sub(pattern, lambda found: f"{found[1]}{markdown(found[2])}\n", PAGE.read_text())


if __name__ == "__main__":
    PAGE.write_text(current_text())
