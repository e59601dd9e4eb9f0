"""hiperr from source with gcc 8, glibc 2.28, GLib 2.56 and Capstone 4."""

from support.harness import BUILD, SOURCE, checked, needs_micromamba, run
from support.programs import allocations

pytestmark = needs_micromamba


def test_it_builds_with_no_warning_and_finds_an_error():
    settings = {"BUILD_DIR": BUILD, "CMAKE_BUILD_TYPE": "Debug"}  # the quickest to build
    command = checked([SOURCE / "scripts/toolchains", "8"], env=settings, timeout=1200).stdout.strip()
    libraries = checked(["ldd", command]).stdout
    assert "libcapstone.so.4" in libraries
    assert "oldest/lib/libglib-2.0.so.0" in libraries
    result = run([command, "run", "--error-exitcode", "9", "--", *allocations("stale")])
    assert result.returncode == 9
    assert "stale hipErrorOutOfMemory" in result.stderr
