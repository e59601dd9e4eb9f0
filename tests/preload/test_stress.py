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


def sanitized(build, runtime_library, **settings):
    first = run(["cc", f"-print-file-name={runtime_library}"]).stdout.strip()
    libraries = [first, variant(build), variant(build, "lib/hiperr/softgpu/libhsa-runtime64.so.1")]
    return {name: value for name, value in preloaded(**settings).items() if name != "LD_PRELOAD"} | {
        "ASAN_OPTIONS": "detect_leaks=0:use_sigaltstack=0:alloc_dealloc_mismatch=0:new_delete_type_mismatch=0",
        "TSAN_OPTIONS": "ignore_noninstrumented_modules=1:die_after_fork=0:report_thread_leaks=0",
    }, " ".join(map(str, libraries))


@pytest.mark.parametrize(("build", "library"), [("asan", "libasan.so"), ("tsan", "libtsan.so")])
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
def test_clean_under_sanitizers(build, library, command, tmp_path):
    settings = {"mode": "sticky", "log": "errors", "memory_limit": "64M", "fail": "hipMemset:1"}
    env, preloads = sanitized(
        build, library, record_dir=tmp_path, log_file=tmp_path / "log", legacy_for="linked*", **settings
    )
    launch, *rest = on("5", *command)
    # ThreadSanitizer cannot place its shadow memory under the widest address randomisation.
    result = run(["setarch", "-R", launch, "--preload", preloads, *rest], env)
    assert (result.returncode, result.stderr) == (0, "")
    assert (tmp_path / "log").read_text()
