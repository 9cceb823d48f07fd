"""Regions under the roofs of a made-up machine."""

import json
import re
from pathlib import Path

import pytest
from profiles import GPU, MACHINE, perfscope, refusal, save, working

G = 10**9


def roofline(profile, *options):
    text = perfscope("report", save("run.json", profile), "--machine", MACHINE, *options).stdout
    return text[text.index("Roofline of") :]


def bound(text, name="work"):
    [row] = [line for line in text.splitlines() if re.match(rf"(.* > )?{name}\b", line)]
    return tuple(re.split(r"\s{2,}", row)[-2:])


@pytest.mark.parametrize(
    ("work", "options", "expected"),
    [
        ({"flops": G, "bytes": 18 * G}, [], ("memory", "90.0%")),
        ({"flops": G, "bytes": 60 * G}, [], ("L2", "60.0%")),
        ({"flops": 9 * G, "bytes": G}, [], ("scalar double", "90.0%")),
        ({"flops": 30 * G, "bytes": G}, [], ("256-bit double", "75.0%")),
        ({"flops": 36 * G, "bytes": 19 * G}, [], ("memory or 256-bit double", "95.0%")),
        ({"flops": 30 * G}, ["--precision", "single"], ("256-bit single", "37.5%")),
        ({"bytes": 21 * G}, [], ("memory", "105.0%")),
        ({"bytes": 30 * G, "threads": 2}, [], ("memory, 2 threads", "75.0%")),
        ({"bytes": 30 * G}, ["--threads", 4], ("memory, 4 threads", "60.0%")),
        ({"flops": 160 * G}, [], ("256-bit double, 8 threads", "50.0%")),
        ({"flops": 480 * G}, [], ("256-bit single, 8 threads", "75.0%")),
        ({"counters": {"PAPI_FP_OPS": 5 * G}}, [], ("scalar double", "50.0%")),
        ({"counters": {"PAPI_L3_TCM": 40 * G // 64}}, [], ("memory, 8 threads", "80.0%")),
    ],
)
def test_the_nearest_roof_above_is_the_bound(work, options, expected):
    text = roofline(working(work=work), *options)
    assert bound(text) == expected
    assert "wrong" not in text


@pytest.mark.parametrize(
    ("work", "what"),
    [({"flops": 1280 * G, "bytes": 1000 * G}, "flops"), ({"flops": G, "bytes": 3200 * G}, "bytes")],
)
def test_a_rate_above_every_roof_is_a_wrong_declaration(work, what):
    text = roofline(working(work=work))
    assert bound(text) == ("above every roof", "200.0%")
    assert f"its declared {what} are wrong" in text


def test_a_job_is_placed_by_the_rate_of_one_rank():
    for rank in range(4):
        profile = working(work={"flops": 9 * G})
        profile["metadata"] |= {"rank": rank, "ranks": 4, "cpu": "B"}
        save(f"job/{rank}.json", profile)
    text = perfscope("report", "job", "--machine", MACHINE).stdout.split("Roofline of")[1]
    assert bound(text) == ("scalar double", "90.0%")
    assert "another CPU" in text


@pytest.mark.parametrize(
    ("architecture", "expected"),
    [("sm_90", ("nominal double", "50.0%")), ("sm_999", ("nominal memory", "10.0%"))],
)
def test_a_gpu_has_nominal_roofs(architecture, expected):
    profile = json.loads(GPU.read_text())
    profile["devices"][0]["architecture"] = architecture
    [kernel] = [each for each in profile["regions"] if each["kind"] == "kernel"]
    seconds = kernel["device"]["total_ns"] / G
    kernel |= {"flops": 33.454e12 / 2 * seconds, "bytes": round(335 * G * seconds)}  # An H100 SXM.
    text = perfscope("report", save("run.json", profile), "--roofline").stdout
    text = text[text.index("Roofline of Made-up GPU, nominal") :]
    assert bound(text, "price") == expected


def test_no_work_no_roofline():
    profile = save("run.json", working(work={}))
    assert "No roofline" in perfscope("report", profile, "--machine", MACHINE).stdout


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("perfscope-machine", "perfscope", "not from `perfscope roofline`"),
        ('"version": 1', '"version": 2', "use a newer perfscope"),
        ('"threads": 8', '"threads": 0', "threads must be at least 1"),
        ('"roofs"', '"rooves"', "roofs is missing"),
        ('"memory_bytes"', '"disk"', "roofs[6].resource is"),
        ("2e10", "20", "per second"),
        ("2e10", "null", "per second"),
        ("2e10", '"20 GB/s"', "roofs[6].one_thread_per_second must be a number"),
    ],
)
def test_a_bad_machine_file(old, new, cause):
    Path("machine.json").write_text(MACHINE.read_text().replace(old, new))
    message = refusal("report", GPU, "--machine", "machine.json")
    assert "machine.json" in message
    assert cause in message
