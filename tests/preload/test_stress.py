"""Many threads, failures, forks and thread churn, also under the sanitizers."""

import pytest
from harness import OWN_RULE, answers, on, preloaded, run, variant

STRESS = "tests/preload/stress"


@pytest.mark.parametrize(("runtime", "mode"), [("6", "sticky"), ("7", "legacy")])
def test_fork_while_64_threads_make_ten_million_calls(runtime, mode, tmp_path):
    bare_growth = answers(run(on(runtime, STRESS, OWN_RULE[runtime], 10**6)))[2]
    env = preloaded(mode=mode, record_dir=tmp_path, log_file=tmp_path / "log")
    wrong, failed_children, growth = answers(run(on(runtime, STRESS, mode, 10**7), env))
    assert (wrong, failed_children) == (0, 0)
    assert growth < bare_growth + 1024
    assert len(list(tmp_path.glob("*.hiperr"))) == 61


# What is switched off is the HIP runtime's own doing.
SANITIZER_OPTIONS = {
    "ASAN_OPTIONS": "detect_leaks=0:use_sigaltstack=0",
    "TSAN_OPTIONS": "ignore_noninstrumented_modules=1:die_after_fork=0:report_thread_leaks=0",
}


@pytest.mark.parametrize("build", ["asan", "tsan"])
@pytest.mark.parametrize(
    "command",
    [
        [STRESS, "sticky", 200000, "--sanitized"],
        ["tests/memory/churn", "threads", 16, 300],
        ["tests/loader/linked-lazy-O2"],
        ["tests/preload/bad_launch"],
    ],
    ids=lambda command: command[0].split("/")[-1],
)
def test_clean_under_sanitizers(build, command, tmp_path):
    env = preloaded(mode="sticky", memory_limit="64M", fail="hipMemset:1", legacy_for="linked*", log="errors")
    env |= preloaded(record_dir=tmp_path, log_file=tmp_path / "log") | SANITIZER_OPTIONS | {"LD_PRELOAD": ""}
    sanitizer = run(["cc", f"-print-file-name=lib{build}.so"]).stdout.strip()
    preloads = f"{sanitizer} {variant(build)} {variant(build, 'lib/hiperr/softgpu/libhsa-runtime64.so.1')}"
    launch, *rest = on("5", *command)
    # ThreadSanitizer cannot place its shadow memory under the widest address randomisation.
    result = run(["setarch", "-R", launch, "--preload", preloads, *rest], env)
    assert (result.returncode, result.stderr) == (0, "")
    assert (tmp_path / "log").read_text()
