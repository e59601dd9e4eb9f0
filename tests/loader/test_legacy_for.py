"""HIPERR_LEGACY_FOR keeps one library on the old rule."""

import pytest
from support.harness import BUILD, LIBRARY, answers, preloaded, script

LOAD = 'old, new = plugin("libold.so.1"), plugin()\n'


def played(code, runtime="7", **settings):
    return answers(script(runtime, LOAD + code, preloaded(**{"legacy_for": "libold.so*"} | settings)))


@pytest.mark.parametrize(("runtime", "mode"), [("7", "native"), ("7", "sticky"), ("6", "sticky")])
@pytest.mark.parametrize("read", ["get()", "peek()", "get_by_tail_call()", "get_by_default_lookup(None)"])
def test_legacy_read_does_not_swallow_the_sticky_error(runtime, mode, read):
    code = f"new.oom(); new.ok(); answer(old.{read}, new.get(), new.get())"
    assert played(code, runtime, mode=mode) == [0, 2, 0]


def test_error_that_the_legacy_reader_gets_is_cleared_for_all():
    assert played("old.oom(); answer(old.get(), new.get())") == [2, 0]


def test_module_loaded_after_the_failure_whose_first_call_is_a_tail_call():
    code = "oom(); ok(); answer(plugin('libold.so.1').get_by_tail_call(), get())"
    assert answers(script("7", code, preloaded(legacy_for="libold*"))) == [0, 2]


def test_module_loaded_before_the_runtime_is_used_whose_only_call_is_a_tail_call():
    code = "read = plugin('libold.so.1').get_by_tail_call; oom(); ok(); answer(read(), get())"
    assert answers(script("7", code, preloaded(legacy_for="libold*"))) == [0, 2]


def test_module_that_the_program_starts_with_whose_only_call_is_a_tail_call():
    code = "read = CDLL(None).get_by_tail_call; oom(); ok(); answer(read(), get())"
    env = preloaded(legacy_for="libold*") | {"LD_PRELOAD": f"{LIBRARY} {BUILD}/tests/loader/libold.so.1"}
    assert answers(script("7", code, env)) == [0, 2]


@pytest.mark.parametrize(
    ("globs", "expected"),
    [
        ("libold.so.1", 0),
        ("LIBOLD.so.1.2.3", 0),
        ("none, */loader/libold*", 0),
        ("libold", 2),
        ("libplugin*", 2),
    ],
)
def test_globs_match_either_name_or_the_path(globs, expected):
    assert played("new.oom(); new.ok(); answer(old.get())", legacy_for=globs) == [expected]
