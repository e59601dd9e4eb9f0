"""Generated kernels that are correct, and the same with one barrier removed or one bound moved by one."""

import random
import re

import pytest
from support.harness import ALL_TESTS, script, slow
from support.hiprtc import compile_kernels

TYPES = {"unsigned char": 1, "unsigned short": 2, "unsigned": 4, "unsigned long long": 8}
BARRIER, BELOW = "__syncthreads();", " <? "  # what a mistake may change
KEPT_BARRIER = "(__syncthreads)();"

LAUNCH = """
module, function = c_void_p(), c_void_p()
assert hip.hipModuleLoad(byref(module), {path!r}.encode()) == 0
for name, threads, count, size in {launches!r}:
    values = [c_void_p(malloc(count * size)[1]), c_void_p(malloc(count * size)[1]), c_int(count)]
    arguments = (c_void_p * 3)(*map(ctypes.addressof, values))
    assert hip.hipModuleGetFunction(byref(function), module, name.encode()) == 0
    shape = (count // threads + 1, 1, 1, threads, 1, 1)
    assert hip.hipModuleLaunchKernel(function, *shape, 0, None, arguments, None) == 0
    assert hip.hipDeviceSynchronize() == 0
"""


class Kernel:
    """In each phase every thread writes its own slot, and then reads what a thread of another wave has left.
    So every barrier is needed."""

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        self.type, self.threads = rng.choice(list(TYPES)), rng.choice([128, 192, 256, 512, 1024])
        self.count = self.threads * rng.randint(1, 2) + rng.randint(1, 63)
        phases = [self.exchange, self.broadcast, self.reduce, self.hand_over]
        phases += [self.count_up] * (TYPES[self.type] >= 4)
        steps = [
            f"s[t] = v = v * 77 + t + 1; {BARRIER} {rng.choice(phases)()}" for _ in range(rng.randint(1, 3))
        ]
        self.body = f"""__shared__ {self.type} s[{self.threads}];
            unsigned t = threadIdx.x, i = blockIdx.x * {self.threads} + t;
            {self.type} v = i{BELOW}n ? in[i] : 0;
            {f" {BARRIER} ".join(steps)}
            if (t + 1{BELOW}{self.threads}) v += s[t + 1];
            if (i{BELOW}n) out[i] = v;"""

    def other(self):
        moves = [
            f"(t + {self.rng.randint(64, self.threads - 64)}) % {self.threads}",
            f"{self.threads - 1} - t",
        ]
        return self.rng.choice(moves)

    def exchange(self):
        return f"v += s[{self.other()}];"

    def broadcast(self):
        return f"v += s[{self.rng.randrange(self.threads)}] + s[{self.rng.randrange(self.threads)}];"

    def reduce(self):
        return f"""if (t < 64) for (unsigned j = t + 64; j < {self.threads}; j += 64) s[t] += s[j];
            {BARRIER} v += s[t % 64];"""

    def count_up(self):
        return f"atomicAdd(&s[{self.other()}], v | 1); atomicAdd(&s[t], 2); {BARRIER} {self.exchange()}"

    def hand_over(self):
        """The first wave passes a value to the second with no barrier, through a flag in the last slot."""
        flag = f"*(volatile {self.type} *)&s[{self.threads - 1}]"
        return f"""{self.exchange()} {KEPT_BARRIER} if (t == 0) {flag} = 0; {KEPT_BARRIER}
            if (t == 0) s[1] = v, __threadfence_block(), {flag} = 1;
            if (t == 64) {{ while (!{flag}) {{}} __threadfence_block(); v += s[1]; }}
            {KEPT_BARRIER} {self.exchange()}"""

    def variants(self):
        """The bodies, each with the word that its report must have."""
        yield self.body, None
        for found in re.finditer(f"{re.escape(BARRIER)}|{re.escape(BELOW)}", self.body):
            change, word = ("", "race") if found[0] == BARRIER else (" <= ", "out of bounds")
            yield self.body[: found.start()] + change + self.body[found.end() :], word


@pytest.mark.parametrize(
    ("target", "level"),
    [
        ("gfx90a", "-O0"),
        ("gfx1100", "-O2"),
        *(
            pytest.param(*build, marks=slow)
            for build in [
                ("gfx90a", "-O2"),
                ("gfx942", "-O0"),
                ("gfx942", "-O2"),
                ("gfx1030", "-O2"),
                ("gfx1100", "-O0"),
            ]
        ),
    ],
)
def test_correct_kernels_are_silent_and_each_mistake_is_found(target, level, tmp_path):
    sources, launches, expected = [], [], {}
    for number in range(12 if ALL_TESTS else 4):
        kernel = Kernel(f"{target} {level} {number}")
        for body, word in kernel.variants():
            name = f"kernel_{len(sources)}"
            parameters = f"const {kernel.type} *in, {kernel.type} *out, unsigned n"
            sources.append(
                f'extern "C" __global__ void {name}({parameters}) {{ {body.replace(BELOW, " < ")} }}'
            )
            launches.append((name, kernel.threads, kernel.count, TYPES[kernel.type]))
            expected |= {name: {word}} if word else {}
    (tmp_path / "kernels.hpp").write_text("\n".join(sources))
    code = compile_kernels('#include "kernels.hpp"', target, tmp_path / "code", level, f"-I{tmp_path}")
    result = script(
        "7", LAUNCH.format(path=str(code), launches=launches), {"SOFTHSA_ISA": target, "SOFTHSA_RACES": 1}
    )
    assert result.returncode == 0, result.stderr
    found = {}
    for word, name in re.findall(r"^softhsa: (race|out of bounds).*?(kernel_\d+)", result.stderr, re.M):
        found.setdefault(name, set()).add(word)
    assert found == expected
