"""A process gets a card for which it has code, and that card executes it."""

import ctypes
import hashlib
import struct
import zlib
from ctypes import byref, c_bool, c_char, c_size_t

import pytest
from support.harness import BUILD, SOFT_GPU, on, run, slow
from support.hiprtc import compile_kernels

INSTINCT = ":sramecc+:xnack-"
# It uses no device library, as hipRTC has none for generic targets.
KERNEL = """extern "C" __global__ void sum_wave(int *sums) {
  int thread = __builtin_amdgcn_workitem_id_x(), sum = thread;
  for (int distance = __builtin_amdgcn_wavefrontsize() / 2; distance; distance /= 2)
    sum += __builtin_amdgcn_ds_bpermute((thread ^ distance) * 4, sum);
  sums[thread] = sum;
}"""


def bundle(targets, code=b""):
    ids = [b"host-x86_64-unknown-linux-gnu-"] + [
        f"hipv4-amdgcn-amd-amdhsa--{t}".encode() for t in targets.split()
    ]
    entries = [struct.pack("3Q", 4096, len(code) * (b"hip" in id), len(id)) + id for id in ids]
    return (
        b"".join([b"__CLANG_OFFLOAD_BUNDLE__", struct.pack("Q", len(ids)), *entries]).ljust(4096, b"\0")
        + code
    )


def zstd(data):
    packed = ctypes.create_string_buffer(len(data) + 1024)
    size = ctypes.CDLL("libzstd.so.1").ZSTD_compress(
        packed, c_size_t(len(packed)), data, c_size_t(len(data)), 3
    )
    return packed[:size]


def compressed(data, version=2, method=zstd):
    packed = method(data)
    sizes = {
        1: struct.pack("I", len(data)),
        2: struct.pack("2I", 24 + len(packed), len(data)),
        3: struct.pack("2Q", 32 + len(packed), len(data)),
    }
    header = b"CCOB" + struct.pack("2H", version, method is zstd) + sizes[version]
    return header + hashlib.md5(data).digest()[:8] + packed


class Answer(ctypes.Structure):
    texts = {"problem": 256, "target": 64, "skipped": 128, "has": 512, "executes": 128}  # noqa: RUF012
    _fields_ = [*((name, c_char * size) for name, size in texts.items()), ("fits", c_bool)]


@pytest.fixture
def ask(monkeypatch):
    def ask(*bundles, isa=""):
        monkeypatch.setenv("SOFTHSA_ISA", isa)
        section, answer = b"".join(data + bytes(-len(data) % 4096) for data in bundles), Answer()
        ctypes.CDLL(SOFT_GPU).softhsa_ask(section, c_size_t(len(section)), byref(answer))
        return answer

    return ask


@pytest.mark.parametrize(
    ("bundles", "isa", "card", "fits"),
    [
        ([], "", "gfx90a" + INSTINCT, False),
        (["gfx1030 gfx90a gfx942"], "", "gfx90a" + INSTINCT, True),
        (["gfx908 gfx1100"], "", "gfx1100", True),
        (["gfx90a gfx1030", "gfx1100 gfx1030"], "", "gfx1030", True),
        (["gfx942", "gfx90a"], "", "gfx942" + INSTINCT, True),
        (["gfx908", "gfx90a"], "", "gfx90a" + INSTINCT, True),
        (["gfx90a:xnack+"], "", "gfx90a:sramecc+:xnack+", True),
        (["gfx9-4-generic:xnack-"], "", "gfx942" + INSTINCT, True),
        (["gfx9-4-generic"], "gfx90a", "gfx90a" + INSTINCT, False),
        (["gfx11-generic"], "GFX1151", "gfx1151", True),
        (["gfx9-generic"], "", "gfx90a" + INSTINCT, False),
        (["amdgcnspirv"], "", "gfx90a" + INSTINCT, True),
        (["gfx90a gfx942:xnack-"], "gfx942", "gfx942" + INSTINCT, True),
        (["gfx90a:xnack-"], "gfx90a:xnack+", "gfx90a:sramecc+:xnack+", False),
        (["gfx90a"], "gfx908", "gfx908", False),
    ],
)
def test_the_card_fits_as_much_of_the_code_as_it_can(ask, bundles, isa, card, fits):
    answer = ask(*map(bundle, bundles), isa=isa)
    assert (answer.target.decode(), answer.fits) == (card, fits)


@pytest.mark.parametrize(
    ("version", "method"), [(1, zlib.compress), (2, zlib.compress), (2, zstd), (3, zstd)]
)
def test_compressed_bundles_are_read(ask, version, method):
    bundles = [
        compressed(bundle(targets, bytes(300_000)), version, method) for targets in ("gfx908", "gfx906")
    ]
    answer = ask(*bundles)
    assert (answer.has, answer.target) == (b"gfx908, gfx906", b"gfx908")
    assert answer.skipped == b"the software GPU does not execute gfx908"


def test_a_damaged_bundle_has_no_targets(ask):
    whole = compressed(bundle("gfx908"))
    assert [ask(data).has for data in (whole[:20], whole[:24] + b"\xff" * 99, bundle("gfx908")[:40])] == [
        b""
    ] * 3


def test_a_wrong_setting_is_an_answer_and_no_exit(ask):
    assert ask(isa="sm_90").problem.startswith(b"SOFTHSA_ISA is 'sm_90', but must be")


@pytest.fixture
def launch(tmp_path):
    def launch(target, pack=bytes, **env):
        options = ["-mcode-object-version=6", "-nogpulib"] * ("generic" in target)
        data = pack(bundle(target, compile_kernels(KERNEL, target, tmp_path / "code", *options).read_bytes()))
        program = bytearray((BUILD / "tests/softgpu/softgpu-bundled").read_bytes())
        place = program.index(b"the place for the bundle")
        program[place : place + len(data)] = data
        (tmp_path / "program").write_bytes(program)
        (tmp_path / "program").chmod(0o755)
        return run(on("7", tmp_path / "program"), env)

    return launch


# HIP counts the pairs of compute units of an RDNA card.
@pytest.mark.parametrize(
    ("target", "pack", "warp", "units"),
    [
        ("gfx942", bytes, 64, 304),
        ("gfx1100", compressed, 32, 48),
        *(
            pytest.param(target, bytes, *figures, marks=slow)
            for target, *figures in [
                ("gfx90a:xnack+", 64, 104),
                ("gfx1030", 32, 40),
                ("gfx1101", 32, 30),
                ("gfx1102", 32, 16),
                ("gfx1151", 32, 20),
                ("gfx9-4-generic", 64, 304),
                ("gfx10-3-generic", 32, 40),
                ("gfx11-generic", 32, 48),
            ]
        ),
    ],
)
def test_a_program_for_one_target_computes_on_its_card(launch, target, pack, warp, units):
    result = launch(target, pack)
    assert (result.stdout, result.stderr) == (f"warp={warp} units={units} sum={sum(range(warp))}", "")


def test_a_program_whose_code_does_not_execute_runs_without_kernels_and_is_told(launch):
    result = launch("gfx908")
    assert result.stdout.endswith(" sum=0")
    assert result.stderr.startswith(
        "softhsa: the program has kernels for gfx908, but the software GPU executes gfx90a, "
    )
