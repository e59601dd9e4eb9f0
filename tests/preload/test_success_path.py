"""A success costs the runtime no further call."""

import re

import pytest
from support.harness import preloaded, script


@pytest.mark.parametrize("mode", ["native", "legacy", "sticky"])
def test_runtime_logs_the_same_calls_as_without_the_library(mode, tmp_path):
    def calls(env):
        log = script(
            "7", "ok(); free(malloc(MiB)[1]); peek(); get(); ext()", env | {"AMD_LOG_LEVEL": 3}
        ).stderr
        return re.findall(r" (hip\w+) \(", log)

    assert "hipFree" in calls({})
    assert calls(preloaded(mode=mode, record_dir=tmp_path)) == calls({})
