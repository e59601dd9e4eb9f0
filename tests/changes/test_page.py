"""docs/changes.md shows the table of changes."""

from changes.page import PAGE, SECTIONS, current_text
from changes.table import CHANGES


def test_the_page_is_current():
    assert PAGE.read_text() == current_text(), "run: PYTHONPATH=tests python3 -m changes.page"


def test_each_rule_is_in_one_section_of_the_page():
    assert all(f"<!-- generated: {section} -->" in PAGE.read_text() for section in SECTIONS)
    assert [row for row in CHANGES if sum(belongs(row) for belongs in SECTIONS.values()) != 1] == []
