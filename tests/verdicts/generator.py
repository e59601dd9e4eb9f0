"""Composes C++ programs from a way to fail, carriers of a result, and a use or a drain.

In the patterns, E is the expression that has the result, BODY the statements that lead to it, CODE the error,
F a function's attributes and NOISE statements that have nothing to do with it. Each @ becomes a number of its
own. support/oracle.py tells how the programs are judged.
"""

import itertools
import re

FAILURES = [
    ("hipSetDevice(bad_device)", "hipErrorInvalidDevice"),
    ("hipDeviceGetAttribute(&attribute, hipDeviceAttributeWarpSize, bad_device)", "hipErrorInvalidDevice"),
    ("hipMalloc(&memory, too_many_bytes)", "hipErrorOutOfMemory"),
]
SUCCESSES = ["if (hipDeviceSynchronize()) abort();", "if (hipSetDevice(0) != hipSuccess) show(-1);"]
LAUNCH = "idle<<<1, 1>>>();"

# The definitions, the caller's statements, and its expression for the result.
CARRIERS = [
    ("F hipError_t f@() { BODY return E; }", "", "f@()"),
    ("F long f@() { BODY long e = E; NOISE return e; }", "long v@ = f@();", "hipError_t(v@)"),
    ("F hipError_t f@(hipError_t e) { NOISE return e; }", "BODY", "f@(E)"),
    ("", "BODY const hipError_t v@ = E; NOISE", "v@"),
    ("", "BODY hipError_t v@[3] = {}; v@[1] = E; NOISE show(v@[2]);", "v@[1]"),
    ("", "BODY hipError_t v@ = hipSuccess; if (one) v@ = E;", "v@"),
    (
        "struct S@ { size_t n; hipError_t e; }; F S@ f@() { BODY return {size_t(one), E}; }",
        "S@ v@ = f@(); show(v@.n);",
        "v@.e",
    ),
    (
        "struct S@ { int n; hipError_t e; }; F S@ f@() { BODY return {one, E}; }",
        "S@ v@ = f@(); show(v@.n);",
        "v@.e",
    ),
    (
        "struct S@ { hipError_t e; double d; }; F S@ f@() { BODY return {E, one * 2.0}; }",
        "S@ v@ = f@(); show(long(v@.d));",
        "v@.e",
    ),
    (
        "struct S@ { long a, b; hipError_t e; long c; }; F S@ f@() { BODY return {one, 2, E, 3}; }",
        "S@ v@ = f@(); show(v@.a + v@.c);",
        "v@.e",
    ),
    ("F std::pair<size_t, hipError_t> f@() { BODY return {64, E}; }", "", "f@().second"),
    ("F std::pair<hipError_t, int> f@() { BODY return {E, +one}; }", "auto [e@, n@] = f@(); show(n@);", "e@"),
    (
        "F std::tuple<int, hipError_t, long> f@() { BODY return {1, E, 2}; }",
        "auto v@ = f@();",
        "std::get<1>(v@)",
    ),
    (
        "F std::optional<hipError_t> f@() { BODY if (hipError_t e = E) return e; return std::nullopt; }",
        "auto v@ = f@();",
        "v@.value_or(hipSuccess)",
    ),
    ("F void f@(hipError_t *out) { BODY *out = E; NOISE }", "hipError_t v@; f@(&v@);", "v@"),
    (
        "F int f@(int n, hipError_t &out) { BODY out = E; return n; }",
        "hipError_t v@{}; show(f@(one, v@));",
        "v@",
    ),
    (
        "struct S@ { long n = 0; hipError_t e{}; METHOD void fetch() { BODY e = E; n++; } };",
        "S@ v@; v@.fetch(); show(v@.n);",
        "v@.e",
    ),
    ("struct S@ { hipError_t e; METHOD S@() { BODY e = E; } };", "S@ v@;", "v@.e"),
    ("", "auto l@ = [&] { BODY return E; };", "l@()"),
    ("", "hipError_t v@{}; auto l@ = [&] { BODY v@ = E; }; l@();", "v@"),
    ("", "std::function<hipError_t()> l@ = [] { BODY return E; };", "l@()"),
    (
        "F void f@() { BODY if (hipError_t e = E) throw Failure{e}; }",
        "hipError_t v@{}; try { f@(); } catch (const Failure &failure) { v@ = failure.code; }",
        "v@",
    ),
    (
        "F void f@() { BODY throw E; }",
        "hipError_t v@{}; try { f@(); } catch (hipError_t e) { v@ = e; }",
        "v@",
    ),
]

USES = [
    "if (E != hipSuccess) show(@);",
    "if (E == hipSuccess) show(@);",
    "if (E == CODE) show(@);",
    "show(E);",
    "show(E ? 5 : 6);",
    'std::printf(" %d", E);',
    'std::printf(" %s", hipGetErrorName(E));',
    'std::printf(" %d %d %d %d %d %d %d", 1, 2, 3, 4, 5, 6, E);',
    "shown = E;",
    "if (E) shown++;",
    "switch (E) { case hipSuccess: show(1); break; case hipErrorNotReady: break; default: show(3); }",
    "hipError_t e@ = E; if (e@ != hipSuccess && e@ != hipErrorNotReady) show(@);",
    "bool failed@ = false; if (E) failed@ = true; NOISE show(failed@);",
    "hipError_t e@ = E; for (int i = 0; i < one + 1; i++) if (i) show(e@);",
    "hipError_t e@ = E; try { if (one) throw 1; } catch (int) { show(e@); }",
    "if (E) goto end@; show(@); end@:;",
]
DROPS = [
    "(void)E;",
    "std::ignore = E;",
    "[[maybe_unused]] hipError_t e@ = E;",
    "ignore(E);",
    "if (E) {}",
    "hipError_t e@ = E; e@ = hipSuccess; show(e@);",
    "if (E) show(@); else show(@);",
]
ACCEPTS = [
    "hipError_t e@ = E; if (e@ != hipSuccess && e@ != CODE) abort();",
    "switch (E) { case hipSuccess: case CODE: break; default: show(@); }",
    "hipError_t e@ = E; show(e@ == hipSuccess || e@ == CODE);",
]
# Whole ways to read, of which the last two are wrong.
READS = [
    "while (hipGetLastError() != hipSuccess) {}",
    "hipError_t e@; do e@ = hipGetLastError(); while (e@);",
    "while (hipPeekAtLastError()) (void)hipGetLastError();",
    "if (hipPeekAtLastError() != hipSuccess) (void)hipGetLastError();",
    "if (one && hipPeekAtLastError()) std::ignore = hipGetLastError();",
    "auto b@ = hipPeekAtLastError(); SUCCESS auto a@ = hipPeekAtLastError(); if (a@ && a@ != b@) show(a@); "
    "(void)hipGetLastError();",
    "auto b@ = hipPeekAtLastError(); SUCCESS show(hipGetLastError() == b@);",
    "int n@ = 0; while (hipGetLastError()) n@++; show(n@);",
    "auto b@ = hipPeekAtLastError(); SUCCESS if (hipGetLastError() != b@ || b@) show(@);",
]
NOISES = [
    "",
    "",
    "",
    "may_throw();",
    "work = one;",
    "Guard g@;",
    "for (int i = 0; i < one; i++) work = i;",
    "if (one) may_throw();",
    'char t@[16]; std::snprintf(t@, sizeof t@, "%d", +one); show(long(std::strlen(t@)));',
    "try { may_throw(); } catch (...) { show(-2); }",
    "int d@ = 0; if (hipGetDevice(&d@) || d@) show(-3);",
    "std::string s@(one + 20, 'x'); show(long(s@.size()));",
    "switch (one) { case 0: work = 5; break; case 1: may_throw(); break; case 2: show(7); break; "
    "case 3: work = 1; break; case 4: abort(); case 5: show(work); }",
]


class Composer:
    def __init__(self, random, launches):
        self.random = random
        self.numbers = itertools.count(1)
        self.successes = SUCCESSES + [LAUNCH] * launches

    def fill(self, *patterns, **parts):
        number = str(next(self.numbers))
        chosen = {
            "F": lambda: self.random.choice(["APART", "APART static", "static", "INLINED"]),
            "METHOD": lambda: self.random.choice(["APART", ""]),
            "NOISE": lambda: self.fill(self.random.choice(NOISES))[0],
            "SUCCESS": lambda: self.random.choice(self.successes),
        }

        def replace(word):
            return chosen[word[0]]() if word[0] in chosen else parts.get(word[0], word[0])

        return [re.sub(r"\b[A-Z]+\b", replace, pattern.replace("@", number)) for pattern in patterns]

    def carry(self, expression):
        definitions, body = "", ""
        for _ in range(self.random.choice([0, 1, 1, 1, 2, 2, 3])):
            more, body, expression = self.fill(*self.random.choice(CARRIERS), BODY=body, E=expression)
            definitions += more and f"{more}\n"
        return definitions, body, expression

    def stale(self, call, code):
        definitions, body, expression = self.carry("hipGetLastError()")
        ending = self.random.choice(self.random.choice([USES, USES, DROPS, DROPS, ACCEPTS, READS]))
        if ending in READS:
            definitions, body = "", ""
        pattern = f"NOISE if ({call}) show(0); SUCCESS\n  BODY NOISE\n  {ending}\n  "
        pattern += "NOISE SUCCESS show(hipGetLastError());"
        return definitions, *self.fill(pattern, BODY=body, E=expression, CODE=code)

    def lost(self, call, code):
        definitions, body, expression = self.carry(call)
        ending = self.random.choice(self.random.choice([USES, DROPS]))
        pattern = f"NOISE BODY NOISE\n  {ending}\n  "
        pattern += "SUCCESS may_throw(); if (hipSetDevice(0)) abort(); (void)hipGetLastError();"
        return definitions, *self.fill(pattern, BODY=body, E=expression, CODE=code)


def generate(random, count, launches=False):
    """A translation unit, and the source of each of its programs by name."""
    composer = Composer(random, launches)
    sources = {}
    for number in range(count):
        family = random.choice(["stale", "stale", "stale", "lost"])
        definitions, body = getattr(composer, family)(*random.choice(FAILURES))
        sources[f"{family}_{number}"] = f"{definitions}static void {family}_{number}() {{\n  {body}\n}}"
    programs = ", ".join(f'{{"{name}", {name}}}' for name in sources)
    parts = [
        *(["#include <hip/hip_runtime.h>", "__global__ void idle() {}"] if launches else []),
        '#include "generated.h"',
        "static void *memory; static int attribute;",
        *sources.values(),
        f"int main() {{ Program programs[] = {{{programs}}}; return run_all(programs); }}\n",
    ]
    return "\n".join(parts), sources
