"""Reads the table of changes, and the log lines of the calls that meet it."""

import re
from dataclasses import dataclass

from support.harness import SOURCE, preloaded

TABLES = SOURCE / "common/tables"
UNDEFINED = -1


def rows_of(table, pattern):
    return re.findall(pattern, (TABLES / table).read_text(), re.MULTILINE)


@dataclass(frozen=True)
class Condition:
    word: str
    invalidates: bool
    when: str


@dataclass(frozen=True)
class Change:
    function: str
    condition: Condition
    before: int
    after: int


FUNCTIONS = rows_of("hip_functions.def", r"^FUNCTION\((\w+),")
CODES = {name: int(code) for name, code in rows_of("hip_errors.def", r"^ERROR\((\w+), (\d+)")}
CONDITIONS = {
    name: Condition(word, invalidates == "true", when)
    for name, word, invalidates, when in rows_of(
        "change_conditions.def", r'^CONDITION\((\w+), "(.*?)", (\w+),\s+"(.*?)"'
    )
}
CHANGES = [
    Change(function, CONDITIONS[condition], int(before), UNDEFINED if after == "UNDEFINED" else int(after))
    for function, condition, before, after in rows_of(
        "hip_changes.def", r"^CHANGE\((\w+), (\w+), \w+, (\d+), (\w+)\)"
    )
]

# Puts each line among the program's own output, during the call that it is about.
LOGGED = preloaded(log="errors", log_file="/dev/stdout")


def logged_change(log):
    """The condition's word and the result on HIP 7 that a log gives, or None."""
    found = re.search(r"from HIP 7\.0 on: (\w+); ([\w-]+)\)", log)
    return found and (found[2], CODES.get(found[1], UNDEFINED))
