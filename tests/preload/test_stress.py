"""Many threads, failures, forks, loads and signals at once, also under the sanitizers.

STRESS_SECONDS is how long each mixed run lasts; scripts/stress sets it.
"""

import os
import shutil

import pytest
from support.harness import BUILD, OWN_RULE, answers, on, preloaded, run, slow, variant
from support.reports import report

STRESS = "tests/preload/stress"
SECONDS = int(os.environ.get("STRESS_SECONDS", "1"))
PLUGIN = BUILD / "tests/loader/libplugin.so"


@slow
@pytest.mark.parametrize(("runtime", "mode"), [("6", "sticky"), ("7", "legacy")])
def test_fork_while_64_threads_make_ten_million_calls(runtime, mode, tmp_path):
    bare_growth = answers(run(on(runtime, STRESS, OWN_RULE[runtime], 10**6)))[2]
    env = preloaded(mode=mode, record_dir=tmp_path, log_file=tmp_path / "log")
    wrong, failed_children, growth = answers(run(on(runtime, STRESS, mode, 10**7), env))
    assert (wrong, failed_children) == (0, 0)
    assert growth < bare_growth + 8192
    assert len(list(tmp_path.glob("*.hiperr"))) == 61


def sanitized(build, runtime, command, env, folder, **options):
    # What is switched off or suppressed is the doing of the HIP runtime or the loader.
    (folder / "leaks").write_text("leak:libamdhip64\nleak:libamd_comgr\nleak:ld-linux\n")
    options_of_sanitizers = {
        "ASAN_OPTIONS": "detect_leaks=1:use_sigaltstack=0",
        "LSAN_OPTIONS": f"suppressions={folder}/leaks:print_suppressions=0",
        "TSAN_OPTIONS": "ignore_noninstrumented_modules=1:die_after_fork=0:report_thread_leaks=0",
    }
    sanitizer = run(["cc", f"-print-file-name=lib{build}.so"]).stdout.strip()
    preloads = f"{sanitizer} {variant(build)} {variant(build, 'lib/hiperr/softgpu/libhsa-runtime64.so.1')}"
    launch, *rest = on(runtime, *command)
    # ThreadSanitizer cannot place its shadow memory under the widest address randomisation.
    command = ["setarch", "-R", launch, "--preload", preloads, *rest]
    return run(command, env | options_of_sanitizers | {"LD_PRELOAD": ""}, **options)


# HIP 5.2 is left out: its calls take a lock of its own, which survives neither a fork nor a signal.
@pytest.mark.parametrize(
    ("where", "mode"),
    [
        ("6", "sticky"),
        ("7", "native"),
        pytest.param("7", "legacy", marks=slow),
        *(pytest.param(build, "sticky", marks=slow) for build in ("asan", "tsan")),
    ],
)
def test_everything_at_once_gives_right_answers_and_exact_counts(where, mode, tmp_path):
    records = tmp_path / "records"
    env = preloaded(mode=mode, record_dir=records, log_file=os.devnull)
    env |= preloaded(legacy_for="libplugin*") if mode == "sticky" else {}
    command = ["tests/preload/mixed", OWN_RULE[where] if mode == "native" else mode, SECONDS, PLUGIN]
    if where in OWN_RULE:
        result = run(on(where, *command), env, timeout=SECONDS + 200)
    else:
        result = sanitized(where, "6", [*command, "--sanitized"], env, tmp_path, timeout=SECONDS + 200)
    wrong, *made = answers(result)
    assert (wrong, result.stderr) == (0, "")
    _, document = report(records, timeout=SECONDS + 200)
    assert [document["coverage"][name] for name in ("calls", "failures", "reads")] == made
    assert document.causes == []
    assert document["processes"] > 2
    shutil.rmtree(records)


@slow
@pytest.mark.parametrize("build", ["asan", "tsan"])
@pytest.mark.parametrize(
    "command",
    [
        ["tests/memory/churn", "threads", 16, 300],
        ["tests/loader/linked-lazy-O2"],
        ["tests/preload/launches", "chevrons"],
    ],
    ids=lambda command: command[0].split("/")[-1],
)
def test_clean_under_sanitizers(build, command, tmp_path):
    env = preloaded(mode="sticky", memory_limit="64M", fail="hipMemset:1", legacy_for="linked*", log="errors")
    result = sanitized(
        build, "5", command, env | preloaded(record_dir=tmp_path, log_file=tmp_path / "log"), tmp_path
    )
    assert (result.returncode, result.stderr) == (0, "")
    assert (tmp_path / "log").read_text()
