"""In random sequences with captures and threads, 6.4 is told of a change just where bare 7 first differs.

CHANGES_SEQUENCES sets how many there are.
"""

import collections
import functools
import json
import os
from concurrent.futures import ProcessPoolExecutor

from changes.sequences import sequences
from changes.table import LOGGED, logged_change
from support.harness import ALL_TESTS, hiperr

COUNT = int(os.environ.get("CHANGES_SEQUENCES", 10_000 if ALL_TESTS else 500))
BATCH = 500
# The seeds below 10,000 that are misjudged, each after a call that both releases refuse.
MISJUDGED = {6968}
REFUSALS = {900, 901, 906, 907}


def first_difference(old, new):
    """The steps of 6.4 up to the first that differs on 7, and the result on 7 of the last of them."""
    for index, (here, there) in enumerate(zip(old, new, strict=False)):
        if here.result != there.result:
            return old[: index + 1], there.result
    steps = old[: len(new)]
    return steps, steps[-1].result


def follows_a_refusal(steps, told, result_on_7):
    """A call that both releases refuse can leave their captures in different states, which no row describes.

    That may hide a later difference, but it must never blame a call that works on both.
    """
    *earlier, last = (step.result for step in steps)
    blames_good_call = last == result_on_7 == 0
    return told[:-1] == earlier and bool(REFUSALS.intersection(earlier)) and not blames_good_call


def judge(records, first):
    """The problems of a batch of sequences, and counts of what happened in them."""
    problems, counts = [], collections.Counter()
    seeds = range(first, min(first + BATCH, COUNT))
    watched, abandoned = sequences("6", seeds, LOGGED | {"HIPERR_RECORD_DIR": records})
    for seed, old, new in zip(seeds, watched, sequences("7", seeds)[0], strict=True):
        if not (old and new):
            problems.append(f"seed {seed}: a runtime crashed before its first call")
            continue
        steps, result_on_7 = first_difference(old, new)
        told = [(logged_change(step.log) or (None, step.result))[1] for step in steps]
        is_right = told == [step.result for step in steps[:-1]] + [result_on_7]
        if seed in MISJUDGED:
            if is_right or not follows_a_refusal(steps, told, result_on_7):
                problems.append(f"seed {seed} is no longer misjudged in the known way")
        elif not is_right:
            calls = "; ".join(f"{step.call} = {step.result}" for step in steps)
            problems.append(f"seed {seed}: {calls}; on 7 {result_on_7}; told {told}")
        if steps[-1].result != result_on_7:
            counts["refused" if steps[-1].result == 0 else "other code"] += 1
        elif len(steps) < len(old):
            counts["cut short on 7"] += 1
    made = [step for steps in watched + abandoned for step in steps]
    counts["errors"] = sum(step.result == 0 and bool(logged_change(step.log)) for step in made)
    return problems, counts


def test_a_change_is_told_at_the_first_difference_and_not_before(tmp_path):
    with ProcessPoolExecutor() as pool:
        batches = list(pool.map(functools.partial(judge, tmp_path), range(0, COUNT, BATCH)))
    problems = [problem for found, _ in batches for problem in found]
    counts = sum((counts for _, counts in batches), collections.Counter())
    print(f"{COUNT} sequences: {dict(counts)}")
    assert not problems, f"{len(problems)} sequences:\n" + "\n".join(sorted(problems, key=len)[:20])
    assert COUNT / 3 < counts["refused"] < COUNT * 0.9

    hiperr("report", "--json", tmp_path / "report.json", tmp_path)
    findings = json.loads((tmp_path / "report.json").read_text())["findings"]
    errors = [
        finding for finding in findings if (finding["kind"], finding["severity"]) == ("changed", "error")
    ]
    assert sum(finding["count"] for finding in errors) == counts["errors"]
