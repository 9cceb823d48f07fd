"""Reads .cali files shaped like those of Caliper's configurations, and perfscope's own."""

import gzip
import json
from pathlib import Path

import caliperreader
import pytest
from conftest import SOURCE, by_path, load
from profiles import HOSTILE, MS, SAMPLES, as_json, make, perfscope, refusal, save, write

TYPES = {int: 1, str: 3, float: 5}
NESTED = {"region", "function", "loop", "mpi.function"}
TIME = "sum#sum#time.duration"
INCLUSIVE = "#inclusive#sum#time.duration"


def cali(rows, path="run.cali", units=None, **globals_):
    """A row is a path such as "main/loop=step", and its values. Texts go into nodes."""
    lines, nodes = [], {}

    def node(attribute, data, parent=None):
        if (attribute, data, parent) not in nodes:
            nodes[attribute, data, parent] = number = 12 + 3 * len(nodes)
            text = str(data).translate({ord(c): "\\" + c for c in "\\,="} | {10: "\\n"})
            above = "" if parent is None else f",parent={parent}"
            lines.append(f"__rec=node,id={number},attr={attribute},data={text}{above}")
        return nodes[attribute, data, parent]

    def attribute(name, value):
        above = TYPES[type(value)]
        if name in (units or {}):
            above = node(attribute("attribute.unit", ""), units[name], above)
        properties = 276 if name in NESTED else 193 if "avg.count#" in name else 65
        return node(8, name, node(10, properties, above))

    def record(kind, references, values):
        texts = {key: value for key, value in values.items() if isinstance(value, str)}
        references += [node(attribute(key, value), value) for key, value in texts.items()]
        numbers = {attribute(key, values[key]): values[key] for key in values if key not in texts}
        fields = {"ref": references, "attr": numbers, "data": numbers.values()}
        words = ["=".join(map(str, [key, *each])) for key, each in fields.items() if each]
        lines.append(",".join([f"__rec={kind}", *words]))

    for steps, values in rows:
        last = None
        if isinstance(steps, str):
            steps = [step.rpartition("=")[::2] for step in steps.split("/") if step]
        for kind, name in steps:
            last = node(attribute(kind or "region", ""), name, last)
        record("ctx", [last] if last else [], values)
    record("globals", [], {"cali.channel": "test"} | globals_)
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text("\n".join(lines) + "\n")
    return path


def read(*paths):
    perfscope("report", *paths, "-o", "read.json")
    profile = load("read.json")
    assert as_json("report", "read.json") == json.loads(Path("read.json").read_text())
    return profile, {"/".join(path): region for path, region in by_path(profile).items()}


def times(regions):
    return {
        path: (region["host"]["total_ns"] / MS, region["host"]["self_ns"] / MS)
        for path, region in regions.items()
    }


def spot(least, most, total, ranks):
    figures = {"min": least, "max": most, "avg": total / ranks, "avg.count": ranks, "sum": total}
    return {"spot.channel": "regionprofile"} | {k + INCLUSIVE: v for k, v in figures.items()}


PLAIN = [("", {TIME: 0.001}), ("main/loop=step/solve", {TIME: 0.5}), ("main", {TIME: 0.25})]


def test_the_files_of_these_tests_are_calipers():
    rows, found = caliperreader.read_caliper_contents(cali(PLAIN, size=3))
    assert rows[1]["path"] == ["main", "step", "solve"]
    assert (rows[1][TIME], found["size"]) == ("0.5", "3")


def test_what_a_file_lacks_is_absent():
    profile, regions = read(cali(PLAIN))
    assert times(regions) == {
        "main": (750, 250),
        "main/step": (500, 0),
        "main/step/solve": (500, 500),
    }
    assert (profile["elapsed_ns"], profile["outside_ns"]) == (751 * MS, MS)
    main = regions["main"]
    assert [main["calls"], main["threads"]] == [None, None]
    assert {main["host"][key] for key in ("calls", "first_ns", "min_ns", "stddev_ns")} == {None}
    for options in ([], ["--flat"]):
        assert "calls" not in perfscope("report", "run.cali", *options).stdout
    flat = perfscope("report", "run.cali", "--flat", "--format=csv").stdout
    assert flat.splitlines()[1] == '"solve",host,,500000000,500000000,,1'


def test_a_count_gives_no_statistics_of_calls():
    rows = [("b", {TIME: 1.0, "sum#rc.count": 7, "min#aggregate.slot": 2})]
    rows.append(("a", {TIME: 1.0, "sum#rc.count": 2, "min#aggregate.slot": 1}))
    _, regions = read(cali(rows))
    assert [(name, region["calls"]) for name, region in regions.items()] == [("a", 2), ("b", 7)]
    assert "first" not in perfscope("report", "run.cali").stdout


@pytest.mark.parametrize(
    ("column", "value", "unit"),
    [
        ("sum#time.duration", 0.004, None),
        ("sum#time.duration", 4000.0, "usec"),
        ("sum#time.duration.ns", 4e6, None),
        ("time.duration.ns", 4_000_000, None),
        ("scale#sum#time.duration.ns", 0.004, None),
        ("avg#inclusive#sum#time.duration", 0.004, None),
        ("inclusive#scale#sum#cupti.host.duration", 0.004, None),
    ],
)
def test_each_versions_column_of_time(column, value, unit):
    row = {"min#time.duration": 9.0, column: value}
    _, regions = read(cali([("a", row)], units={column: unit} if unit else {}))
    assert times(regions) == {"a": (4, 4)}


def test_ranks_in_rows_merge_as_ranks_in_files_do():
    rows = [("main", {TIME: 1.0 + rank, "mpi.rank": rank}) for rank in (2, 0, 1)]
    rows.append(("main/mpi.function=MPI_Recv", {TIME: 0.5, "mpi.rank": 1, "sum#rc.count": 4}))
    size = {"mpi.world.size": 3}
    profile, regions = read(cali(rows, **size))
    assert profile["merged_ranks"] == profile["metadata"]["ranks"] == 3
    assert times(regions) == {"main": (6500, 6000), "main/MPI_Recv": (500, 500)}
    spread = regions["main"]["per_rank"]
    assert (spread["min_ns"], spread["max_ns"], spread["slowest_rank"]) == (1e9, 3e9, 2)
    assert spread["max_calls"] is None
    receive = regions["main/MPI_Recv"]
    assert (receive["kind"], receive["per_rank"]["ranks"], receive["calls"]) == ("mpi", 1, 4)
    for rank in range(3):
        cali([row for row in rows if row[1]["mpi.rank"] == rank], f"job/run.{rank}.cali", **size)
    assert read("job")[1] == read("job/run.cali")[1] == regions
    Path("job/run.2.cali").unlink()
    assert "only 2 of its 3 ranks" in refusal("diff", "job", "run.cali")


def test_threads_side_by_side_count_once_in_wall_time():
    rows = [("work", {TIME: time, "omp.thread.id": n}) for n, time in enumerate((1.0, 3.0))]
    profile, regions = read(cali(rows))
    host = regions["work"]["host"]
    assert (regions["work"]["threads"], host["total_ns"], host["wall_ns"]) == (2, 4e9, 3e9)
    assert profile["elapsed_ns"] == 3e9


def test_spot_has_the_spread_but_no_slowest_rank():
    rows = [
        ("function=main", spot(1.0, 3.0, 8.0, 4)),
        ("function=main/mpi.function=MPI_Wait", spot(1.0, 2.0, 3.0, 2)),
        ("loop=step", {"spot.channel": "timeseries", "max#sum#time.duration": 9.0}),
    ]
    profile, regions = read(cali(rows, jobsize=4, launchdate=86400, executablepath="/bin/app"))
    assert times(regions) == {"main": (8000, 5000), "main/MPI_Wait": (3000, 3000)}
    spread = regions["main/MPI_Wait"]["per_rank"]
    assert [spread[key] for key in ("ranks", "min_ns", "mean_ns", "max_ns")] == [2, 1e9, 15e8, 2e9]
    assert [spread[key] for key in ("slowest_rank", "max_self_ns", "min_calls")] == [None] * 3
    assert profile["metadata"]["start_time"] == "1970-01-02T00:00:00Z"
    text = perfscope("report", "run.cali").stdout
    assert text.startswith("perfscope: app, 4 ranks, 2.00 s elapsed")
    assert "Not read from the file: the timeseries channel." in text
    assert "A rank spends 750 ms in it on average.\n" in text


def test_gpu_work_stands_beneath_its_launch():
    device = "scale#cupti.activity.duration"
    rows = [
        ("launch", {"scale#sum#cupti.host.duration": 0.001}),
        ("launch", {device: 0.5, "cupti.activity.kind": "kernel", "cupti.kernel.name": "axpy"}),
        ("launch", {device: 0.25, "cupti.activity.kind": "memcpy"}),
    ]
    _, regions = read(cali(rows))
    found = {
        path: (r["kind"], r["device"]["total_ns"]) for path, r in regions.items() if "/" in path
    }
    assert found == {"launch/axpy": ("kernel", 5e8), "launch/memcpy": ("transfer", 25e7)}
    assert regions["launch/axpy"]["calls"] is None
    assert regions["launch"]["host"]["total_ns"] == MS


def test_other_columns_are_metrics_or_are_named():
    row = {TIME: 1.0, "sum#papi.PAPI_TOT_CYC": 5, "max#max#mem": 7.0, "avg#ratio#a/b": 2.0}
    profile, regions = read(cali([("a", row | {"mpi.rank": rank}) for rank in (0, 1)]))
    assert regions["a"]["caliper"] == {"sum#papi.PAPI_TOT_CYC": 10, "max#max#mem": 7}
    assert profile["notes"] == ["Not read from the file: avg#ratio#a/b."]


def test_names_stay_as_they_are():
    names = [*HOSTILE, "a\\b", "é", " "]
    _, regions = read(cali([([("", name)], {TIME: 1.0}) for name in names], note="a,b=c"))
    assert list(regions) == names
    assert load("read.json")["metadata"]["note"] == "a,b=c"


def test_diff_and_scaling_take_them_beside_json():
    for size in (1, 2, 4):
        cali(
            [("main", {TIME: 0.1}), ("main/solve", {TIME: 1.0 * size})], f"old/{size}.cali", n=size
        )
    write("new.json", {"main": 100, "main/solve": 1500})
    text = perfscope("diff", "old/1.cali", "new.json", "--fail-above=10%", status=1).stdout
    assert "To blame: main > solve, +500 ms." in text
    assert "4.10 s" in perfscope("scaling", "old", "--by=n").stdout


def test_a_folder_with_both_formats_counts_each_run_once():
    write("runs/a.json", {"main": 100})
    perfscope("report", "runs/a.json", "-o", "runs/a.cali")
    result = perfscope("report", "runs")
    assert (result.stdout, result.stderr) == (perfscope("report", "runs/a.json").stdout, "")
    cali(PLAIN, "runs/b.cali")
    assert "its .cali files are left out" in perfscope("report", "runs").stderr


@pytest.mark.parametrize("name", ["host", "mpi", "gpu"])
def test_perfscopes_own_keep_their_figures(name):
    golden = SOURCE / f"tests/golden/expected/{name}.json"
    perfscope("report", golden, "-o", "own.cali")
    Path("own.cali").write_text(Path("own.cali").read_text().replace("device\n", "device \r\n"))
    before, (after, _) = load(golden), read("own.cali")
    assert after["metadata"].items() >= before["metadata"].items()
    assert set(after["notes"]) >= set(before["notes"])
    assert after.get("merged_ranks") == before.get("merged_ranks")
    for old, new in zip(before["regions"], after["regions"], strict=True):
        for key in (
            "parent",
            "kind",
            "direction",
            "calls",
            "threads",
            "flops",
            "items",
            "bytes_sent",
        ):
            assert new.get(key) == old.get(key)
        for key in ("total_ns", "self_ns", "wall_ns", "first_ns", "max_ns", "p99_ns"):
            assert new["host"][key] == old["host"][key]
        for key in ("ranks", "min_ns", "max_ns", "slowest_rank", "max_calls"):
            assert new.get("per_rank", {}).get(key) == old.get("per_rank", {}).get(key)
        if old.get("device"):
            assert new["device"]["self_ns"] == old["device"]["self_ns"]


def test_perfscopes_spot_file_of_one_process():
    profile = make({"main": 1, "main/solve": 2}, calls=3, **{"spot.options": ""})
    perfscope("report", save("run.json", profile), "-o", "run.cali")
    assert "max" + INCLUSIVE in Path("run.cali").read_text()
    after, regions = read("run.cali")
    assert times(regions) == {"main": (3, 1), "main/solve": (2, 2)}
    assert (regions["main"]["calls"], after.get("merged_ranks")) == (3, None)


def test_a_partial_run_of_perfscopes_stays_partial():
    perfscope("report", save("run.json", make({"main": 1}, partial=True)), "-o", "run.cali")
    assert "partial" in refusal("diff", "run.cali", "run.json")


def test_converting_one_invents_nothing():
    _, regions = read(cali(PLAIN))
    perfscope("report", "run.cali", "-o", "again.cali")
    assert read("again.cali")[1] == regions


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"\xef\xbb\xbf\n" + data.replace(b"\n", b"\n\n"),
        bytes.rstrip,
        gzip.compress,
    ],
    ids=["crlf", "bom and blank lines", "no last line end", "gzip"],
)
def test_files_as_people_save_them(change):
    sample = SAMPLES / "spot.cali"
    Path("saved").write_bytes(change(sample.read_bytes()))
    assert as_json("report", "saved") == as_json("report", sample)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("# a comment", "it does not start with __rec="),
        ("__rec=other", '"other" is no kind of record'),
        ("__rec=ctx,ref=999", "no earlier line defines node 999"),
        ("__rec=node,id=99,attr=8,data=x,parent=99", "no earlier line defines node 99"),
        ("__rec=node,id=99,attr=12,data=x", "node 12 is not an attribute"),
        ("__rec=node,id=12,attr=8,data=x", "node 12 is defined twice"),
        ("__rec=node,id=0,attr=9,data=usr", "node 0 is built in"),
        ("__rec=node,id=-1,attr=8,data=x", '"-1" is not a node\'s id'),
        ("__rec=node,data=x", "a node needs an id and an attr"),
        ("__rec=ctx,attr=15=15,data=1", "its attr and data differ in length: 2 and 1"),
        ("__rec=ctx,attr=15,data=0,5", 'this record takes no field "5"'),
        ("__rec=ctx,attr=15,data=fast", '"fast" is not a number'),
        ("__rec=ctx,attr=15,data=-1", '"-1" is out of range'),
        ("__rec=ctx,attr=15,data=1e30", '"1e30" is out of range'),
    ],
)
def test_damage_is_named_with_its_line(line, cause):
    lines = Path(cali(PLAIN)).read_text().splitlines(keepends=True)
    Path("run.cali").write_text("".join([*lines[:3], line + "\n", *lines[3:]]))
    assert f"run.cali: line 4: {cause}" in refusal("report", "run.cali")


def test_a_file_that_was_cut_short_or_has_no_times():
    text = (SAMPLES / "spot.cali").read_text()
    start = text.rindex("__rec=ctx")
    Path("run.cali").write_text(text[: text.index("\n", start) - 1])
    assert "ends within this record" in refusal("report", "run.cali")
    Path("run.cali").write_text(text[:start])
    assert "cut short" in refusal("report", "run.cali")
    Path("run.cali").write_text(text.replace("\n", "\r"))
    assert "carriage returns" in refusal("report", "run.cali")
    assert "no rows with times" in refusal("report", cali([("a", {"count": 1})]))


def test_a_file_past_the_limit_is_refused():
    rows = [(f"region {rank}", {TIME: 1.0, "mpi.rank": rank}) for rank in range(7100)]
    assert "past the limit of 50000000" in refusal("report", cali(rows))
