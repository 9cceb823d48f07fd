"""The faults planted on the simulated GPU, whose runs do not depend on the machine."""

import sys

from conftest import BUILD, SOURCE, load, run

PLANTED = BUILD / "benchmarks/findings/planted_gpu"


def test_each_fault_is_found_and_each_estimate_holds():
    result = run(sys.executable, SOURCE / "benchmarks/findings/check.py", BUILD, "gpu", status=None)
    assert {line.split()[0] for line in result.stdout.splitlines()} == {"ok"}, result.stdout
    assert result.returncode == 0, result.stderr


def test_findings_fit_the_schema_and_come_before_the_tree():
    result = run(PLANTED, "transfers_dominate", "fault", PERFSCOPE_OUTPUT="run.json,stdout")
    profile = load()
    first = profile["findings"][0]
    assert profile["regions"][first["region"]]["name"] == "input"
    assert first["figures"]["transfers_alone_ns"] > first["figures"]["kernels_ns"]
    words = " ".join(result.stdout.split())
    assert "1. transfers dominate in input: could gain" in words
    assert profile["findings"][-1]["advice"] + " region " in words


def test_diff_says_why_the_bigger_gpu_is_no_faster():
    for side in ("twin", "fault"):
        run(PLANTED, "bigger_gpu", side, PERFSCOPE_OUTPUT=f"{side}.json")
    text = run(BUILD / "tools/perfscope", "diff", "twin.json", "fault.json").stdout
    assert "Simulated H100 has 2.00x the units" in text
    assert "grids are too small to fill it" in text
