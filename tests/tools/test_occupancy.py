"""`perfscope occupancy`, on what nvcc 13.0 and hipcc 5.2 printed for one source file."""

from pathlib import Path

import pytest
from profiles import SAMPLES, as_json, perfscope, refusal

NVCC = (SAMPLES / "nvcc.txt").read_text()
TILED, SPILL = "tiled(float*, int)", "void spill<80>(double*)"


def figures(keys, *arguments, **keywords):
    kernels = as_json("occupancy", *arguments, **keywords)["kernels"]
    return {
        (kernel["name"], kernel["architecture"]): [kernel[key] for key in keys.split()]
        for kernel in kernels
    }


def test_from_flags():
    text = perfscope("occupancy", "--arch=sm_90", "--threads=256", "--registers=72").stdout
    assert "37.5%  registers" in text
    assert "at 64 registers, 38% becomes 50%" in text
    large = "occupancy", "--arch=sm_90", "--registers=32", "--shared=100000"
    assert "cannot launch" in perfscope(*large).stdout
    assert as_json(*large, "--opt-in")["kernels"][0]["blocks_per_unit"] == 2


@pytest.mark.parametrize(
    "text",
    [NVCC, "[1/2] nvcc k.cu\r\n" + NVCC.replace("\n", "\r\n"), NVCC.replace("\n", "\r")],
    ids=["plain", "in a log", "carriage returns"],
)
def test_nvcc(text):
    found = figures(
        "registers_per_thread spilled_bytes local_bytes static_shared_bytes limiter fraction",
        options={"input": text},
    )
    assert len(found) == 6
    assert found[SPILL, "sm_80"] == [32, 808, 624, 0, "warps", 1]
    assert found[TILED, "sm_80"] == [31, 0, 128, 32768, "shared_memory", 0.5]
    assert found[TILED, "sm_90"] == [31, 0, 128, 32768, "shared_memory", 0.75]


@pytest.mark.parametrize(
    "arguments", [[SAMPLES / "hipcc.txt", "--arch=gfx90a"], [SAMPLES / "hipcc.s"]]
)
def test_hipcc(arguments):
    found = figures(
        "registers_per_thread scalar_registers local_bytes limiter fraction", *arguments
    )
    assert found[TILED, "gfx90a"] == [4, 52, 144, "shared_memory", 0.25]
    assert found[SPILL, "gfx90a"] == [95, 6, 0, "registers", 5 / 8]


def test_amd_spills_are_counted_in_registers():
    text = (SAMPLES / "hipcc.txt").read_text().replace("VGPRs Spill: 0", "VGPRs Spill: 12")
    assert "12 regs" in perfscope("occupancy", "--arch=gfx90a", options={"input": text}).stdout


def test_refusals():
    assert "--arch" in refusal("occupancy", SAMPLES / "hipcc.txt")
    assert '"sm_11" is unknown' in refusal("occupancy", "--arch=sm_11", "--registers=8")
    assert "stdin: it lists no kernel" in refusal("occupancy", options={"input": "Build done.\n"})
    Path("cut.txt").write_text(NVCC[: NVCC.rindex("ptxas info    : Used")])
    assert 'cut.txt: the figures of "_Z5tiledPfi" are missing' in refusal("occupancy", "cut.txt")
