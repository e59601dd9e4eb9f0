"""What keeps compare and explore from a verdict."""

import pytest
from gaps.gate import GATE
from support.harness import BUILD, on, shell_words
from support.programs import ctest_project

SUITE = on("7", "kernels/out_of_memory")


def compare(gate, *command, flags=()):
    return gate.hiperr("compare", *flags, "--", *command)


def test_make_finds_nothing_to_do_the_second_time(gate):
    (gate.folder / "Makefile").write_text("check: stamp\nstamp:\n\t./program stale && touch stamp\n")
    gate.assert_gap(
        compare(gate, "make", "check", flags=["--soft-gpu"]), "idle", "under sticky made no HIP call"
    )
    (gate.folder / "stamp").unlink()
    assert compare(gate, "make", "check", flags=["--soft-gpu", "--allow-gaps"]) == 125


def test_make_leaves_one_program_out_the_second_time(gate):
    rules = "check: stamp\n\t./program\nstamp:\n\tcp program once && ./once && touch stamp\n"
    (gate.folder / "Makefile").write_text(rules)
    gate.assert_gap(
        compare(gate, "make", "check", flags=["--soft-gpu"]), "idle", "in once:", "only under legacy"
    )


@pytest.mark.parametrize("change", ["HIPERR_MODE=legacy", "-uHIPERR_MODE"])
def test_a_command_that_sets_the_mode_itself(gate, change):
    command = ["env", change, "./program", "stale"]
    gate.assert_gap(compare(gate, *command, flags=["--soft-gpu"]), "wrong-mode", "asked for sticky")
    assert compare(gate, *command, flags=["--soft-gpu", "--allow-gaps"]) == 125


def test_one_process_of_several_in_another_mode(gate):
    command = ["sh", "-c", "./program; HIPERR_MODE=legacy ./program"]
    gate.assert_gap(compare(gate, *command, flags=["--soft-gpu"]), "wrong-mode")
    assert compare(gate, *command, flags=["--soft-gpu", "--allow-gaps"]) == 0


@pytest.mark.parametrize("before", ["./program", "true"])
def test_googletest_runs_no_test(gate, before):
    script = f"{before}; {shell_words(SUITE)} --gtest_filter=Misspelt.*"
    gate.assert_gap(gate.shell(script, command="compare"), "no-tests", "ran no test")


@pytest.mark.parametrize(
    ("driver", "brief", "difference"),
    [
        ("sh", 1, "0 tests skipped under legacy and 1 under sticky"),
        ("ctest", 1, "in suite, 0 tests skipped under legacy and 1 under sticky"),
        ("ctest", 0, "in suite, Table.Large passes under legacy and is skipped under sticky"),
    ],
)
def test_a_skip_that_changes_no_status(gate, driver, brief, difference):
    script = f"{shell_words(on('7', 'kernels/small_card'))} --gtest_brief={brief} --gtest_filter=Table.*"
    command = ["sh", "-c", f"test $HIPERR_MODE = legacy || export HIPERR_MEMORY_LIMIT=256M; {script}"]
    assert compare(gate, *(ctest_project(gate.folder, suite=command) if driver == "ctest" else command)) == 1
    assert f"differs: {difference}" in gate.stderr


def test_a_crashing_site_that_is_not_tried(gate):
    explore = ["explore", *GATE, "--max-runs", 2]
    gate.assert_gap(gate.hiperr(*explore, "./program", "retry"), "untried", "2 of 4", "--max-runs")
    assert gate.hiperr(*explore, "--allow-gaps", "./program", "retry") == 0


def test_a_site_that_is_not_reached(gate):
    gate.assert_gap(gate.hiperr("explore", *GATE, "./program", "vanish"), "unreached", "allocations.c")


def test_a_command_without_a_site(gate):
    gate.assert_gap(gate.hiperr("explore", *GATE, "./program"), "unreached", "no allocation site")


@pytest.mark.parametrize("command", ["run", "compare"])
def test_a_program_without_code_for_the_software_gpu(gate, command):
    program = gate.folder / "program"
    program.write_bytes((BUILD / "kernels/out_of_memory").read_bytes().replace(b"--gfx90a", b"--gfx908"))
    status = gate.hiperr(command, "--soft-gpu", *(GATE[1:] if command == "run" else []), program, "--fixed")
    gate.assert_gap(status, "no-code", "gfx908", "gfx90a")
