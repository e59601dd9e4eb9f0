"""The table of what the releases do not share, against their headers and exports."""

import re

import pytest
from runtimes.layouts import declared_functions, differences
from support.harness import BUILD, SOURCE, checked, release_of

# A count at the end of an enumeration is no argument, and reserved bytes were zero before they got a use.
HARMLESS = {"hipLimit_t.hipLimitRange", "hipJitOption.hipJitOptionNumOptions", "hipMemPoolProps.reserved"}
# These write a hipMemoryType through a void pointer, which no header shows.
UNTYPED = {"6": {"hipPointerGetAttribute", "hipDrvPointerGetAttributes"}, "7": set()}
# The headers of 5.2 show that these have changed, but those of 5.7 do not.
ONLY_IN_5_2 = {
    "hipMemCreate",
    "hipMemGetAllocationGranularity",
    "hipMemGetAllocationPropertiesFromHandle",
    "hipPointerGetAttributes",
}


def exports(library):
    return set(re.findall(r" T (\w+)", checked(["nm", "--dynamic", library]).stdout))


@pytest.mark.parametrize(("old", "new"), [("5", "6"), ("6", "7")])
def test_the_table_has_exactly_the_functions_that_changed(releases, old, new, tmp_path):
    before, after = (declared_functions(releases.include(release), tmp_path) for release in (old, new))
    shared = before.keys() & after.keys() & exports(releases.library(old))
    assert len(shared) > 300
    changed = {name for name in shared if set(differences(before[name], after[name])) - HARMLESS}
    if release_of(old) == "5.7":
        changed |= ONLY_IN_5_2
    table = (SOURCE / "shim/bridge/differences.def").read_text()
    assert set(re.findall(rf"^DIFFERENCE\((\w+), {new},", table, re.MULTILINE)) == changed | UNTYPED[new]


def test_each_export_that_7_dropped_is_forwarded(releases):
    dropped = exports(releases.library("6")) - exports(releases.library("7"))
    assert dropped == exports(BUILD / "lib/hiperr/libhiperr-hiprtc.so")
    assert dropped <= exports(releases.library("7").with_name("libhiprtc.so.7"))
