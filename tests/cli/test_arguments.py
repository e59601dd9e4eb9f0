"""The command line, and the help, manual and completion that its tables yield."""

import re

import pytest
from support.harness import BUILD, SOURCE, checked, hiperr

MANUAL = BUILD / "cli/run/manual"
COMMANDS = ["run", "compare", "explore", "report", "doctor"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "Usage: hiperr run"),
        ("comprae -- true", "the nearest is 'compare'"),
        ("./my_tests", "hiperr run -- ./my_tests"),
        ("--mode sticky run true", "a command comes before the options"),
        ("run", "usage: hiperr run"),
        ("run --", "usage: hiperr run"),
        ("report", "usage: hiperr report"),
        ("doctor a b", "usage: hiperr doctor"),
        ("run --mdoe=sticky true", "the nearest is --mode"),
        ("run --s x true", "write --soft-gpu or --suppressions or"),
        ("run -x true", "no option '-x'"),
        ("run --mode", "--mode needs a value"),
        ("run --json -- true", "--json needs a value"),
        ("run --json= true", "expected a path"),
        ("run --allow-gaps=yes true", "--allow-gaps takes no value"),
        ("run --soft-gpu=yes true", "--soft-gpu 'yes': expected a target"),
        ("run --mode stiky true", "--mode 'stiky': expected native, legacy or sticky"),
        ("run --memory-limit 8X true", "--memory-limit '8X': expected a size"),
        ("run --fail hipMaloc:2 true", "hipMalloc"),
        ("run --error-exitcode 256 true", "from 1 to 255"),
        ("run --error-exitcode -1 true", "from 1 to 255"),
        ("run --fail-on never true", "expected error or warning"),
        ("run --suppressions a --suppressions b true", "--suppressions is given twice"),
        ("run --max-runs 3 true", "--max-runs does not apply to run"),
        ("compare --mode legacy true", "--mode does not apply to compare"),
        ("compare --timeout 0 true", "expected seconds"),
        ("compare --timeout nan true", "expected seconds"),
        ("compare --timeout 5m true", "expected seconds"),
        ("explore -j0 true", "from 1 to 256"),
        ("report --fail hipMalloc:2 .", "--fail does not apply to report"),
        ("report no-such-folder", "no-such-folder"),
    ],
)
def test_a_mistake_is_named_and_ends_with_125(line, message, tmp_path):
    result = hiperr(*line.split(), cwd=tmp_path)
    assert (result.returncode, result.stdout) == (125, "")
    assert message in result.stderr


@pytest.mark.parametrize(
    "option",
    ["--suppressions=absent", "--baseline=absent", "--json=absent/r.json", "--record-dir=/dev/null/r"],
)
def test_a_bad_path_is_refused_before_the_command_runs(option, tmp_path):
    result = hiperr("run", option, "echo", "ran", cwd=tmp_path)
    assert (result.returncode, result.stdout) == (125, "")
    assert option.partition("=")[2] in result.stderr


def test_a_wrong_variable_is_refused_unless_a_flag_replaces_it():
    wrong = {"HIPERR_MODE": "stiky"}
    refused = hiperr("run", "true", env=wrong)
    assert refused.returncode == 125
    assert "HIPERR_MODE='stiky'" in refused.stderr
    assert hiperr("run", "--mode", "sticky", "true", env=wrong).returncode == 0


def test_a_severity_without_a_gate_is_pointed_out():
    assert "no effect without --error-exitcode" in hiperr("run", "--fail-on", "warning", "true").stderr


def test_what_follows_the_program_is_the_programs():
    assert hiperr("run", "echo", "--mode", "x", "--", "", "a b").stdout == "--mode x --  a b\n"


@pytest.mark.parametrize(
    ("flags", "variables"),
    [("--soft-gpu", "-"), ("--soft-gpu=gfx90a --soft-gpu", "gfx90a-"), ("--races", "-1")],
)
def test_the_flags_of_the_software_gpu(flags, variables):
    result = hiperr("run", *flags.split(), "sh", "-c", "echo $SOFTHSA_ISA-$SOFTHSA_RACES ${LD_PRELOAD##*/}")
    assert result.stdout == f"{variables} libhsa-runtime64.so.1\n"


def test_control_characters_stay_text():
    result = hiperr("run", "--", "no\x1b[2Jsuch\nprogram")
    assert "\x1b" not in result.stderr
    assert result.stderr.count("\n") == 1


def test_version():
    version = re.search(r"hiperr VERSION (\S+)", (SOURCE / "CMakeLists.txt").read_text())[1]
    assert hiperr("--version").stdout == f"hiperr {version}\n"


@pytest.mark.parametrize("command", COMMANDS)
def test_help_fits_a_terminal_and_agrees_with_the_man_page(command):
    overview, result = hiperr("--help"), hiperr(command, "--help")
    assert (overview.returncode, result.returncode) == (0, 0)
    assert f"hiperr {command} " in overview.stdout
    assert max(map(len, (overview.stdout + result.stdout).splitlines())) <= 80
    page = (MANUAL / "hiperr.1").read_text().replace("\\-", "-")
    assert [name for name in re.findall(r"--[a-z-]+|HIPERR_\w+", result.stdout) if name not in page] == []


def test_the_man_page_is_well_formed():
    assert checked(["groff", "-man", "-Tutf8", "-ww", "-z", MANUAL / "hiperr.1"]).stderr == ""


def test_the_reference_page_is_current():
    written = MANUAL / "commands.md"
    assert (SOURCE / "docs/commands.md").read_text() == written.read_text(), f"copy {written} to docs/"


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("co", ["compare"]),
        ("run --mo", ["--mode"]),
        ("compare --mo", []),
        ("run --mode ", ["native", "legacy", "sticky"]),
        ("run --mode =", ["native", "legacy", "sticky"]),
        ("run --log = e", ["errors"]),
        ("run --soft-gpu --mode sticky --fail-on ", ["error", "warning"]),
        ("run --soft-gpu = gfx942 --ra", ["--races"]),
        ("run --fail hipMalloc : 2 @ 3 --sa", ["--sarif"]),
        ("run --memory-limit d", ["device"]),
        ("run --suppressions m", ["my file"]),
        ("explore -j ", []),
        ("report ", ["records"]),
        ("report records --ju", ["--junit"]),
        ("run --mode sticky -- mapfil", ["mapfile"]),
        ("run -- true --mo", []),
    ],
)
def test_bash_completion(words, offered, tmp_path):
    (tmp_path / "records").mkdir()
    (tmp_path / "my file").touch()
    script = 'source "$0"; COMP_WORDS=(hiperr "$@"); COMP_CWORD=$#; _hiperr; printf "%s\\n" "${COMPREPLY[@]}"'
    result = checked(["bash", "-c", script, MANUAL / "hiperr.bash", *words.split(" ")], cwd=tmp_path)
    assert list(filter(None, result.stdout.splitlines())) == offered
