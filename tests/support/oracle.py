"""Scores hiperr's verdicts on generated programs against what those programs really do.

All programs of one command run in one process, each on its own thread and under its own test name. Each
prints its name and then all that it observes. A program is of one of two families:

- `stale_N` leaves an error and later reads it. It has a bug if it prints something else under the other rule.
- `lost_N` makes a call that fails. It has a bug if it prints the same when SUCCEED makes that call succeed.
"""

import os
import re
from collections import Counter

from support.reports import watch

SEED = int(os.environ.get("ORACLE_SEED", "1"))
WRONG = ("missed", "false")


def observe(command, runtime, rule, env, **options):
    process, document = watch(
        "run", command, "--mode", rule, "--explain", runtime=runtime, env=env, **options
    )
    assert process.returncode == 0 and "Traceback" not in process.stderr, process.stderr[-3000:]
    assert not document["gaps"]
    return dict(re.findall(r"^(\w+):(.*)$", process.stdout, re.MULTILINE)), document


def is_unknown(finding):
    return "could not tell" in finding["message"]


def score(command, sources, runtime, env=None, **options):
    """Counts the programs by outcome, and describes those whose verdict is wrong or unknown."""
    env = env or {}
    legacy, by_legacy = observe(command, runtime, "legacy", env, **options)
    sticky, by_sticky = observe(command, runtime, "sticky", env, **options)
    succeeding, _ = observe(command, runtime, "legacy", env | {"SUCCEED": "1"}, **options)
    assert set(legacy) == set(sticky) == set(succeeding) == set(sources)
    counts, descriptions = Counter(), []
    for name, source in sources.items():
        has_bug = (
            legacy[name] != sticky[name] if name.startswith("stale") else legacy[name] == succeeding[name]
        )
        errors = [
            [f for f in document["findings"] if f["severity"] == "error" and name in f["tests"]]
            for document in (by_legacy, by_sticky)
        ]
        if has_bug and not all(errors):
            outcome = "missed"
        elif not has_bug and any(not is_unknown(finding) for found in errors for finding in found):
            outcome = "false"
        elif any(found and all(map(is_unknown, found)) for found in errors):
            outcome = "unknown"
        else:
            outcome = "found" if has_bug else "silent"
        counts[outcome] += 1
        if outcome not in ("found", "silent"):
            reasons = {reason for found in errors for finding in found for reason in finding["explanation"]}
            descriptions.append("\n".join([f"{outcome}: {name}", source, *sorted(reasons)]))
    return counts, descriptions


def assert_right(results):
    """No bug passes, no correct program gets an error stated as a fact, and at most 1% are unknown."""
    counts = sum((counts for counts, _ in results), Counter())
    descriptions = "\n\n".join(text for _, texts in results for text in texts)
    print(dict(counts), descriptions, sep="\n")
    assert not any(counts[outcome] for outcome in WRONG)
    assert 100 * counts["unknown"] <= counts.total()
    assert min(counts["found"], counts["silent"]) > counts.total() / 5
