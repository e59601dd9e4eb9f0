"""A file or a function is not taken for HIP's or the C library's by its name."""

from support.programs import build, record
from support.reports import report

PROGRAM = """int hipSetDevice(int), hipGetLastError(void), puts(const char *);
void err(const char *text) { puts(text); }
void check(void) {
  if (hipGetLastError())
    puts("failed");
}
int main(int count, char **words) {
  if (hipSetDevice(9999))
    err("no such device");
  if (count > 1 && !hipSetDevice(0))
    check();
}
"""


def test_a_c_program_with_such_names(tmp_path):
    source = tmp_path / "src/hip/hip_runtime_utils.c"
    source.parent.mkdir(parents=True)
    source.write_text(PROGRAM)
    program = build(tmp_path / "app", source, "-g")
    assert report(record(tmp_path / "leaks", program))[1].kinds == ["leak"]
    [finding] = report(record(tmp_path / "checks", program, "check"))[1]["findings"]
    assert (finding["kind"], finding["reader"]["handler"]["line"]) == ("stale", 4)
