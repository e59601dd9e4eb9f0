"""Composes Python programs from a way to fail, carriers of a result, and a use or a drain.

In the patterns, E is the expression that has the result and CODE the error. A line BODY stands for the
statements that lead to E, and a line NOISE for some that have nothing to do with it. Each @ becomes a number
of its own. support/oracle.py tells how the programs are judged.
"""

import itertools
import re
import textwrap

PRELUDE = """
import asyncio, contextlib, ctypes, functools, os, sys, threading
hip = ctypes.CDLL("libamdhip64.so.5")
bad_device, too_many_bytes = (0, 1) if os.environ.get("SUCCEED") else (9999, 1 << 44)
memory, one, hipSuccess = ctypes.c_void_p(), 1, 0
def show(value): print("", value, end="")
def trace(*_): return trace
def run_all(programs):
    for program in programs:
        os.environ["PYTEST_CURRENT_TEST"] = program.__name__
        print(end=program.__name__ + ":")
        threading.settrace(trace if "traced" in sys.argv else None)
        thread = threading.Thread(target=program)
        thread.start()
        thread.join()
        print()
"""
FAILURES = [
    ("hip.hipSetDevice(bad_device)", "101"),
    ("hip.hipMalloc(ctypes.byref(memory), ctypes.c_size_t(too_many_bytes))", "2"),
]

# The definitions, the caller's statements, and its expression for the result.
CARRIERS = [
    ("def f@():\n BODY\n return E", "", "f@()"),
    ("def f@():\n BODY\n e = E\n NOISE\n return e", "v@ = f@()", "v@"),
    ("def f@():\n BODY\n return 64, E", "n@, e@ = f@()\nshow(n@)", "e@"),
    ("def f@():\n BODY\n return [E, one]", "v@ = f@()\nshow(v@[1])", "v@[0]"),
    ("def f@():\n BODY\n return E or None", "v@ = f@()", "(0 if v@ is None else v@)"),
    ("def f@():\n BODY\n with contextlib.nullcontext():\n  return E", "", "f@()"),
    ("def f@():\n BODY\n try:\n  return E\n finally:\n  NOISE", "", "f@()"),
    ("class C@:\n def fetch(self, n):\n  BODY\n  return E", "o@ = C@()\nv@ = o@.fetch(n=1)", "v@"),
    ("def f@(n):\n BODY\n return E", "p@ = functools.partial(f@, 1)\nv@ = p@()", "v@"),
    ("def f@(*n):\n BODY\n return E", "v@ = f@(*(1, 2))", "v@"),
    ("def f@():\n BODY\n return E\nl@ = lambda: f@()", "v@ = l@()", "v@"),
    ("", "BODY\nv@ = E\nNOISE", "v@"),
    ("", "BODY\nv@ = 0\nif one:\n v@ = E", "v@"),
]
# Compiled code or an object gets the result from these, which is a use whatever follows.
ESCAPES = [
    ("def f@(_):\n BODY\n return E", "v@ = []\nv@.extend(map(f@, [0]))", "v@[0]"),
    (
        "async def g@():\n BODY\n return E\nasync def f@():\n return await g@()",
        "v@ = asyncio.run(f@())",
        "v@",
    ),
    ("def f@():\n BODY\n yield E", "", "next(f@())"),
    ("class C@:\n def __init__(self):\n  BODY\n  self.e = E", "v@ = C@()", "v@.e"),
    ("def f@():\n global g@\n BODY\n g@ = E", "f@()", "g@"),
    (
        "def f@():\n BODY\n raise OSError(E, '')",
        "try:\n f@()\nexcept OSError as error:\n v@ = error.errno",
        "v@",
    ),
]
USES = [
    "if E:\n show(@)",
    "if E == hipSuccess:\n show(@)",
    "if E == CODE:\n show(@)",
    "show(E)",
    "show(5 if E else 6)",
    "show(f'{E}')",
    "if E not in (0, 600):\n show(@)",
    "failed@ = False\nif E != 0:\n failed@ = True\nNOISE\nshow(failed@)",
    "e@ = E\nfor i in range(2):\n if i:\n  show(e@)",
    "e@ = E\ntry:\n int('x')\nexcept ValueError:\n show(e@)",
    "try:\n assert not E\nexcept AssertionError:\n show(@)",
]
DROPS = [
    "E",
    "_ = E",
    "e@ = E",
    "if E:\n pass",
    "e@ = E\ne@ = 0\nshow(e@)",
    "if E:\n show(@)\nelse:\n show(@)",
]
ACCEPTS = [
    "assert E in (0, CODE)",
    "if E not in {0, CODE}:\n show(@)",
    "e@ = E\nif e@ != hipSuccess and e@ != CODE:\n raise OSError",
]
# Whole ways to read, of which the last two are wrong.
READS = [
    "while hip.hipGetLastError() != 0:\n pass",
    "read@ = hip.hipGetLastError\nwhile read@():\n pass",
    "while hip.hipPeekAtLastError():\n hip.hipGetLastError()",
    "if one and hip.hipPeekAtLastError():\n hip.hipGetLastError()",
    "b@ = hip.hipPeekAtLastError()\nhip.hipSetDevice(0)\na@ = hip.hipGetLastError()\n"
    "if a@ and a@ != b@:\n show(a@)",
    "n@ = 0\nwhile hip.hipGetLastError():\n n@ += 1\nshow(n@)",
    "b@ = hip.hipPeekAtLastError()\nhip.hipSetDevice(0)\nif hip.hipGetLastError() != b@ or b@:\n show(@)",
]
NOISES = [
    "pass",
    "show(one + 1)",
    "for i in range(one):\n show(i)",
    "try:\n int('x')\nexcept ValueError:\n show(-1)",
    "with contextlib.suppress(KeyError):\n {}[one]",
    "t@ = [n * n for n in (1, 2)]",
    "assert not hip.hipSetDevice(0)",
]


class Composer:
    def __init__(self, random):
        self.random = random
        self.numbers = itertools.count(1)

    def fill(self, *patterns, **parts):
        number = str(next(self.numbers))

        def replace_line(line):
            [text] = [parts["BODY"]] if line[2] == "BODY" else self.fill(self.random.choice(NOISES))
            return textwrap.indent(text, line[1])

        def replace(pattern):
            text = re.sub(r"\b(E|CODE)\b", lambda word: parts[word[0]], pattern.replace("@", number))
            return re.sub(r"^( *)(BODY|NOISE)$", replace_line, text, flags=re.MULTILINE)

        return list(map(replace, patterns))

    def carry(self, expression, carriers):
        definitions, body = "", ""
        # Each at most once, as asyncio.run does not nest.
        for carrier in self.random.sample(carriers, self.random.choice([0, 1, 1, 2, 3])):
            more, body, expression = self.fill(*carrier, BODY=body, E=expression)
            definitions += more and f"{more}\n"
        return definitions, body, expression

    def compose(self, expression, groups, pattern, code):
        group = self.random.choice(groups)
        definitions, body, expression = self.carry(expression, CARRIERS + ESCAPES * (group is USES))
        if group is READS:
            definitions, body = "", ""
        pattern = pattern.replace("ENDING", self.random.choice(group))
        return definitions, *self.fill(pattern, BODY=body, E=expression, CODE=code)

    def stale(self, call, code):
        success = "assert not hip.hipDeviceSynchronize()"
        pattern = f"if {call}:\n show(0)\n{success}\nBODY\nNOISE\nENDING\nNOISE\n{success}\n"
        pattern += "show(hip.hipGetLastError())"
        return self.compose(
            "hip.hipGetLastError()", [USES, USES, DROPS, DROPS, ACCEPTS, READS], pattern, code
        )

    def lost(self, call, code):
        pattern = "BODY\nNOISE\nENDING\nassert not hip.hipSetDevice(0)\nhip.hipGetLastError()"
        return self.compose(call, [USES, DROPS], pattern, code)


def generate(random, count):
    """A script, and the source of each of its programs by name."""
    composer = Composer(random)
    sources = {}
    for number in range(count):
        family = random.choice(["stale", "stale", "stale", "lost"])
        definitions, body = getattr(composer, family)(*random.choice(FAILURES))
        sources[f"{family}_{number}"] = f"{definitions}def {family}_{number}():\n{textwrap.indent(body, ' ')}"
    return "\n".join([PRELUDE, *sources.values(), f"run_all([{', '.join(sources)}])\n"]), sources
