"""Generated scripts get the verdict that running them shows to be right. ORACLE_SEED gives other ones."""

from random import Random

from python.generator import generate
from python.pythons import each_python
from support import harness, oracle


@each_python
def test_generated_scripts(python, tmp_path):
    results = []
    for tracing in ("plain", "traced") if harness.ALL_TESTS else ("traced",):
        text, sources = generate(
            Random(f"{oracle.SEED} {python.name} {tracing}"), 150 if harness.ALL_TESTS else 50
        )
        (tmp_path / "programs.py").write_text(text)
        results.append(oracle.score([python, tmp_path / "programs.py", tracing], sources, "6"))
    oracle.assert_right(results)
