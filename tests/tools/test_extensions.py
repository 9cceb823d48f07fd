"""Metrics and formats that an extension adds, from its program to every output."""

import csv
import json
import os
import re
from pathlib import Path

import caliperreader
import pytest
from conftest import PROGRAMS, SCHEMA, load, run
from profiles import HOSTILE, as_json, by_name, perfscope, refusal, save

HEAP = {"allocations": 5, "bytes": 5000, "peak_bytes": 5000}
BUILT_IN_KEYS = list(SCHEMA["$defs"]["region"]["properties"])
AWKWARD = [*BUILT_IN_KEYS, *HOSTILE, "metrics", "_host", "", b"\xff", b"\xfe", "a=b,c\\"]


def record(*topics, outputs="run.json"):
    return run(PROGRAMS / "extensions", *topics, PERFSCOPE_OUTPUT=outputs)


def cali_record(path, name):
    records, _ = caliperreader.read_caliper_contents(path)
    return next(each for each in records if each["path"][-1] == name)


def csv_rows(path):
    return list(csv.DictReader(perfscope("report", path, "--format", "csv").stdout.splitlines()))


def test_a_metric_is_in_every_format():
    text = record(outputs="stdout,run.json,run.cali").stdout
    profile = load()
    assert by_name(profile)["grow"]["heap"] == HEAP
    assert "heap" not in by_name(profile)["step"]
    assert [(each["name"], each["unit"], each["merge"]) for each in profile["metrics"]] == [
        ("allocations", "count", "sum"),
        ("bytes", "bytes", "sum"),
        ("peak_bytes", "bytes", "max"),
    ]
    assert re.search(
        r"\nheap +allocations +bytes +peak_bytes\nstep > grow +5 +5.00 kB +5.00 kB\n", text
    )
    assert cali_record("run.cali", "grow")["perfscope.metric.heap.bytes"] == "5000"
    assert "perfscope.metric.heap.bytes" not in cali_record("run.cali", "step")
    assert [row["heap.allocations"] for row in csv_rows("run.json")] == ["", "5"]


@pytest.mark.parametrize("topics", [[], AWKWARD])
def test_metrics_survive_the_command(topics):
    record(*topics)
    perfscope("report", "run.json", "-o", "again.json")
    before, after = load(), load("again.json")
    assert after["regions"] == before["regions"]
    assert sorted(after["metrics"], key=str) == sorted(before["metrics"], key=str)


def test_ranks_merge_by_each_metrics_rule():
    record("io")
    other = load()
    by_name(other)["grow"] |= {"heap": {"bytes": 1, "peak_bytes": 9000}, "io": {"io": 7}}
    grow = by_name(as_json("report", "run.json", save("other.json", other)))["grow"]
    assert grow["heap"] == {"allocations": 5, "bytes": 5001, "peak_bytes": 9000}
    assert grow["io"] == {"io": 7}


def test_metrics_of_one_name_and_different_rules_stay_apart():
    record()
    other = load()
    other["metrics"][1]["merge"] = "max"
    grow = by_name(as_json("report", "run.json", save("other.json", other)))["grow"]
    assert grow["heap"] == HEAP | {"allocations": 10, "bytes [bytes, max]": 5000}


def test_no_name_does_harm():
    def with_unique_keys(pairs):
        assert len(dict(pairs)) == len(pairs)
        return dict(pairs)

    text = record(*AWKWARD, outputs="stdout,run.json,run.cali").stdout
    assert "\x1b" not in text
    profile = json.loads(Path("run.json").read_text("utf-8"), object_pairs_hook=with_unique_keys)
    grow = by_name(load())["grow"]
    assert (grow["calls"], grow["_calls"], grow["__host"]) == (5, {"calls": 5005}, {"_host": 5005})
    assert len({each["key"] for each in profile["metrics"]}) == len(AWKWARD) + 1
    in_cali = [key for key in cali_record("run.cali", "grow") if key.startswith("perfscope.metric")]
    assert len(in_cali) == len(profile["metrics"])
    row = csv_rows("run.json")[1]
    assert (row["calls"], row["calls.calls"]) == ("5", "5005")
    assert not [heading for heading in row if heading.strip()[:1] in tuple("=+-@")]


def test_a_bad_metric_is_refused():
    record()
    profile = load()
    by_name(profile)["grow"]["heap"]["bytes"] = -1
    assert "regions[1].heap.bytes must be a whole" in refusal("report", save("bad.json", profile))
    del profile["metrics"][0]["merge"]
    assert "metrics[0].merge is missing" in refusal("report", save("bad.json", profile))


def test_an_extension_adds_formats():
    assert record(outputs="run.names,run.folder").stderr == ""
    for stem in ("run", "written"):
        assert Path(f"{stem}.names").read_text() == "step\ngrow\n"
        assert sorted(os.listdir(f"{stem}.folder")) == ["grow", "step"]
        assert Path(f"{stem}.folder/grow").read_text() == "5"
    assert ".folder" in record(outputs="run.unknown").stderr
