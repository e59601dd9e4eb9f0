"""The real runtimes start and do their work on the software GPU."""

import os

import pytest
from softgpu.exercises import ILLEGAL_ADDRESS, Program, every_runtime, newest_runtime
from support.harness import BUILD, REFERENCES, SOFT_GPU, run, runtime_folder

PROGRAM = Program("softgpu-exercise")
OUT_OF_MEMORY, NO_DEVICE = 2, 100
start, exercise = PROGRAM.start, PROGRAM.output


@every_runtime
@pytest.mark.parametrize("name", ["copies", "fills", "rectangles", "values", "pitched", "hold"])
def test_exercise_gets_its_results(runtime, name):
    assert "unknown arguments" not in (result := start(runtime, name, log=1)).stderr
    assert result.returncode == 0, result.stderr


@newest_runtime
@pytest.mark.parametrize("name", ["quota", "threads", "signals"])
def test_exercise_of_the_bookkeeping(runtime, name):
    exercise(runtime, name)


@pytest.mark.parametrize("runtime", REFERENCES)
@pytest.mark.parametrize("name", ["stream-ordered", "virtual-memory"])
def test_allocators_that_need_hip_6(runtime, name):
    exercise(runtime, name)


@newest_runtime
def test_kernel_bodies_execute_unless_switched_off(runtime):
    assert exercise(runtime, "kernel") == "stored=1 variable=42 skipped=no"
    assert exercise(runtime, "kernel", execute=0) == "stored=0 variable=42 skipped=SOFTHSA_EXECUTE is 0"


@every_runtime
@pytest.mark.parametrize(("isa", "lanes"), [("gfx90a", 64), ("gfx1030", 32)])
def test_device_has_its_target_s_warp_size_and_images_only_where_pitches_need_them(runtime, isa, lanes):
    assert exercise(runtime, "attributes", isa=isa) == f"warp={lanes} images={int(runtime == '5')}"


def test_host_memory_is_the_machine_s():
    mib = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGESIZE") >> 20
    assert exercise("7", "allocate-on-host", mib - 256) == "result=0"
    assert exercise("7", "allocate-on-host", mib + 256) == f"result={OUT_OF_MEMORY}"


@newest_runtime
def test_device_count_and_size_are_settings(runtime):
    assert exercise(runtime, "describe", gpus="") == "result=0 devices=2 mib=1024"
    assert exercise(runtime, "describe", gpus=" 3 ", mem_mb="65536\r") == "result=0 devices=3 mib=65536"
    assert exercise(runtime, "describe", gpus=0) == f"result={NO_DEVICE} devices=0"


def test_kernels_need_the_isa_that_they_were_built_for():
    assert start("7", "kernel", isa="GFX90A").returncode == 0
    other = start("7", "kernel", isa="gfx1100")
    assert other.returncode != 0
    assert "has kernels for gfx1030, gfx90a, but the software GPU is a gfx1100; it executes " in other.stderr


def test_a_card_that_the_release_does_not_know_is_named():
    result = start("5", "allocate", 1, isa="gfx1151")
    assert result.returncode == 125
    assert "softhsa: this release of HIP does not know gfx1151: use a later one" in result.stderr


def test_log_is_off_unless_asked_for():
    assert "softhsa: dispatch _Z9store_onePi.kd, grid 1, block 1\n" in start("7", "kernel", log=1).stderr
    assert start("7", "kernel", log=0).stderr == ""


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("gpus", "two"),
        ("gpus", "9"),
        ("gpus", "-1"),
        ("mem_mb", "0"),
        ("mem_mb", "8G"),
        ("mem_mb", "9" * 30),
        ("isa", "sm_90"),
        ("isa", "gfx90"),
        ("isa", "gfx90a:xnack"),
        ("isa", "gfx90a gfx1030"),
        ("isa", "gfx" + "9" * 80),
        ("overcommit", "2"),
        ("log", "loud"),
        ("execute", "no"),
        ("avx2", "off"),
        ("checks", "2"),
        ("races", "yes"),
        ("threads", "0"),
        ("threads", "1025"),
    ],
)
def test_wrong_setting_is_named(name, value):
    result = start("5", "describe", **{name: value})
    assert result.returncode == 125
    assert result.stderr.startswith(f"softhsa: SOFTHSA_{name.upper()} is '{value}', but must be ")


@newest_runtime
@pytest.mark.parametrize(
    ("overcommit", "device_mib", "asked_mib", "result"),
    [(0, 1024, 1025, OUT_OF_MEMORY), (1, 256, 257, 0), (1, 1024, 16 * 1024 + 1, OUT_OF_MEMORY)],
)
def test_overcommit_has_its_limits(runtime, overcommit, device_mib, asked_mib, result):
    seen = exercise(runtime, "allocate", asked_mib, overcommit=overcommit, mem_mb=device_mib)
    assert seen == f"result={result} mib={device_mib}"


@every_runtime
def test_overcommit_grants_more_than_the_device_reports(runtime):
    assert exercise(runtime, "allocate", 15 * 1024, overcommit=1) == "result=0 mib=1024"


@every_runtime
def test_only_hip_7_survives_to_report_a_fault(runtime):
    taken, error = (1, ILLEGAL_ADDRESS) if runtime == "7" else (0, 0)
    assert exercise(runtime, "fault") == f"taken={taken} synchronize={error} get={error} get={error}"


@every_runtime
def test_handlers_finish_before_the_process_is_taken_apart(runtime):
    assert exercise(runtime, "late-callback") == "callback exit"


def test_holes_between_allocations_use_up_no_mappings():
    seen = exercise("7", "many-allocations", 200_000, mem_mb=2048)
    assert int(seen.removeprefix("mappings=")) < 2000


def test_preloaded_it_replaces_the_installed_library():
    runtime_folder("5")
    result = run([BUILD / PROGRAM.path, "describe"], {"LD_PRELOAD": SOFT_GPU, "SOFTHSA_GPUS": 5})
    assert result.stdout == "result=0 devices=5 mib=1024"


def test_preloaded_it_does_nothing_in_other_programs():
    settings = {"LD_PRELOAD": SOFT_GPU, "SOFTHSA_GPUS": "wrong", "SOFTHSA_LOG": 1}
    result = run(["ls", "/proc/self/task"], settings)
    assert (result.returncode, len(result.stdout.split()), result.stderr) == (0, 1, "")
