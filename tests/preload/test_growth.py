"""Cost that is counted, not timed. scripts/bench has the times."""

import pytest
from support.harness import answers, on, preloaded, run, slow
from support.programs import copy_plugins
from support.reports import report

both_ends = pytest.mark.parametrize("runtime", [pytest.param("5", marks=slow), "7"])


def grow(runtime, work, count, folder):
    return answers(run(on(runtime, "tests/preload/growth", work, count), preloaded(record_dir=folder)))


@both_ends
def test_callers_never_push_each_other_out(runtime, tmp_path):
    few, many = (grow(runtime, "pages", count, tmp_path)[1] for count in (64, 64000))
    assert few == many


@both_ends
@pytest.mark.parametrize("work", ["tests", "forks", "peeks"])
def test_ten_times_the_work_takes_at_most_twelve_times_the_bytes(runtime, work, tmp_path):
    def size(count):
        grow(runtime, work, count, tmp_path / str(count))
        return sum(file.stat().st_size for file in (tmp_path / str(count)).iterdir())

    assert size(1000) <= 12 * size(100)


def instructions_after(work, count, folder):
    command = on("7", "tests/preload/growth", work, count, folder, "--instructions")
    return answers(run(command, preloaded(record_dir=folder / "records")))[0]


def test_peek_takes_no_more_instructions_after_many_others(tmp_path):
    assert instructions_after("peeks", 1200, tmp_path) < 1.5 * instructions_after("peeks", 40, tmp_path)


# The loader itself spends about 300 instructions on every earlier plugin, to load one more.
def test_earlier_plugins_add_little_to_the_first_call_of_another(tmp_path):
    copy_plugins(tmp_path, 13)
    assert instructions_after("plugins", 12, tmp_path) - instructions_after("plugins", 2, tmp_path) < 10 * 600


@slow
def test_seventy_thousand_correct_tests_give_a_whole_report(tmp_path):
    grow("7", "tests", 70000, tmp_path)
    _, document = report(tmp_path)
    assert (document["complete"], document.counts) == (True, [])
    assert document["coverage"]["failures"] == 70000
