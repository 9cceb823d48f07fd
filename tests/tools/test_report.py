"""`perfscope report`, and the manners that all subcommands share."""

import csv
import json
import os
import pty
import resource
from pathlib import Path

import pytest
from conftest import calls, files, load
from profiles import GPU, HOSTILE, MS, SAMPLES, as_json, by_name, perfscope, refusal, save, write

TREE = {"main": 1, "main/io": 2, "main/solve": 4, "main/solve/dot": 8, "main/solve/solve": 16}


def selected(*options):
    result = as_json("report", write("run.json", TREE), *options)
    return [(region["name"], region["host"]["self_ns"] / MS) for region in result["regions"]]


def rows(*arguments):
    return list(csv.DictReader(perfscope("report", *arguments, "--format=csv").stdout.splitlines()))


def test_selection():
    assert selected("--depth", 2) == [("main", 1), ("io", 2), ("solve", 28)]
    assert selected("--hide", "s*") == [("main", 29), ("io", 2)]
    assert selected("--filter", "d?t", "--filter", "io") == [
        ("main", 1),
        ("io", 2),
        ("solve", 4),
        ("dot", 8),
    ]
    assert [time for _, time in selected("--sort", "time")] == [1, 4, 16, 8, 2]
    assert [time for _, time in selected("--sort", "name")] == [1, 2, 4, 8, 16]
    assert "No region matches" in refusal("report", "run.json", "--filter", "sol")
    assert "(2 more)" in perfscope("report", "run.json", "--top", 1).stdout


def test_the_flat_list_counts_recursion_once():
    flat = rows(write("run.json", TREE), "--flat")
    assert [
        (row["name"], int(row["self_ns"]) / MS, int(row["inclusive_ns"]) / MS) for row in flat
    ] == [("solve", 20, 28), ("dot", 8, 8), ("io", 2, 2), ("main", 1, 31)]
    text = perfscope("report", "run.json", "--flat", "--top", 1).stdout
    assert text.splitlines()[3].split() == ["solve", "20.0", "ms", "64.5%", "28.0", "ms", "2", "2"]
    assert "And 3 more" in text


def test_the_flat_list_tells_enqueueing_from_device_time():
    profile = json.loads(GPU.read_text())
    by_name(profile)["inputs"]["host"]["wall_ns"] = 900 * MS
    lines = perfscope("report", save("run.json", profile), "--flat").stdout.splitlines()
    words = lines[3].split()
    assert words[:4] + words[7:9] == ["inputs", "[to", "device]", "(enqueueing)", "900", "ms"]
    assert lines[4].split()[:4] == ["price", "[kernel]", "159", "ms"]


def test_ranks_merge():
    for rank in range(3):
        write(f"job/{rank}.json", {"main": 1 + rank, f"main/only {rank}": 1}, rank=rank, ranks=3)
    perfscope("report", "job", "-o", "run.json")
    assert calls() == {"main": 3, "main/only 0": 1, "main/only 1": 1, "main/only 2": 1}
    assert by_name(load())["main"]["per_rank"]["slowest_rank"] == 2
    assert load()["notes"] == []
    assert "only 2 of the job's 3" in perfscope("report", "job/0.json", "job/1.json").stdout
    assert "same rank" in perfscope("report", "job/0.json", "job/0.json").stdout


def test_csv_has_the_figures_and_leaves_the_unmeasured_blank():
    table = {row["name"]: row for row in rows(GPU)}
    price = by_name(json.loads(GPU.read_text()))["price"]
    assert table["price"]["path"] == "main > step > price"
    assert int(table["price"]["device_total_ns"]) == price["device"]["total_ns"]
    assert float(table["price"]["occupancy_fraction"]) == price["occupancy"]["fraction"]
    assert table["main"]["device_total_ns"] == table["main"]["host_p50_ns"] == ""
    assert "open_calls" not in table["main"]
    assert table["main"]["PAPI_TOT_INS"] == "900000000"


@pytest.mark.parametrize("options", [(), ("--flat",)])
def test_names_stay_text_in_csv(options):
    table = rows(write("run.json", {(name,): 1 for name in HOSTILE}), *options)
    assert len(table) == len(HOSTILE)
    assert [table[i]["name"] for i in (3, 4, 6)] == ["'" + HOSTILE[3], "'" + HOSTILE[4], HOSTILE[6]]
    assert not [
        cell for row in table for cell in row.values() if cell.strip().startswith(tuple("=+-@"))
    ]


def test_folded_stacks():
    perfscope("report", write("run.json", {"a": 1, "a/b;c\n": 2, "a/idle": 0}), "-o", "run.folded")
    assert Path("run.folded").read_text() == "a 1000000\na;b:c\\n 2000000\n"
    assert (
        "\n[device];main;step;price [kernel] " in perfscope("report", GPU, "--format=folded").stdout
    )


def test_caliper_output_is_read_back():
    import caliperreader

    perfscope("report", write("run.json", TREE), "-o", "run.CALI")
    records, _ = caliperreader.read_caliper_contents("run.CALI")
    assert [float(record["sum#sum#time.duration"]) * 1000 for record in records] == [*TREE.values()]


def test_the_largest_count_reaches_caliper():
    text = GPU.read_text().replace('"items": 100000000', f'"items": {2**64 - 1}')
    assert (
        f"={2**64 - 1}\n"
        in perfscope("report", "-", "--format=cali", options={"input": text}).stdout
    )


def test_timelines_join_on_the_earliest_origin():
    early = json.loads((SAMPLES / "rank.trace.json").read_text())
    late = early | {"perfscope_origin_ns": str(int(early["perfscope_origin_ns"]) + 2_000_001)}
    Path("late.trace.json").write_text(json.dumps(late))
    perfscope("report", "late.trace.json", SAMPLES / "rank.trace.json", "-o", "all.trace.json")
    joined = json.loads(Path("all.trace.json").read_text())
    name, launch, flow = early["traceEvents"]
    assert joined["traceEvents"] == [
        name,
        launch | {"ts": 2010.501},
        flow | {"ts": 2011.001},
        name,
        launch,
        flow,
    ]
    assert joined["perfscope_origin_ns"] == early["perfscope_origin_ns"]
    assert [source["dropped_events"] for source in joined["perfscope_sources"]] == [3, 3]
    assert "gpu.json: it is not a timeline" in refusal("report", GPU, "-o", "bad.trace.json")
    assert files() == ["all.trace.json", "late.trace.json"]


def test_an_input_is_never_overwritten():
    before = Path(write("runs/run.json", TREE)).read_text()
    os.symlink("runs/run.json", "link.json")
    assert "also an input" in refusal("report", "runs", "--depth", 1, "-o", "link.json")
    assert "also an input" in refusal("diff", GPU, "runs", "-o", "./runs/run.json")
    assert Path("runs/run.json").read_text() == before


def test_a_failed_write_leaves_the_old_file():
    Path("out.html").write_text("old")
    full = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))}
    assert "Cannot write out.html" in refusal("report", GPU, "-o", "out.html", options=full)
    assert (files(), Path("out.html").read_text()) == (["out.html"], "old")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Subcommands"),
        (["repot"], "repot"),
        (["report"], "FILES is required"),
        (["report", GPU, "--depth", "two"], '--depth takes a whole number, not "two"'),
        (["report", GPU, "--sort", "size"], "time, self, calls, name"),
        (["report", GPU, "-o", "out.pdf"], "out.pdf: the extension must be"),
        (["report", GPU, "-o", "absent/out.txt"], "folder does not exist"),
        (["report", GPU, "--flat", "-o", "out.html"], "--flat works with"),
        (["diff", GPU, GPU, "--fail-above", "0.1"], "such as 10%"),
    ],
)
def test_bad_usage(arguments, message):
    assert message in refusal(*arguments)


@pytest.mark.parametrize("name", ["run", "report", "diff", "compare", "scaling", "occupancy"])
def test_help_has_examples(name):
    assert f"perfscope {name} " in perfscope(name, "--help").stdout.partition("Examples:")[2]


def test_a_closed_pipe_keeps_the_exit_status():
    reader, writer = os.pipe()
    os.close(reader)
    sides = write("base.json", {"a": 10}), write("new.json", {"a": 20})
    assert perfscope("report", GPU, options={"stdout": writer}).stderr == ""
    assert (
        perfscope("diff", *sides, "--fail-above=5%", status=1, options={"stdout": writer}).stderr
        == ""
    )


def test_colour_and_progress_need_a_terminal():
    def on_terminal(**variables):
        screen, terminal = pty.openpty()
        perfscope(
            "diff",
            GPU,
            GPU,
            "--fail-above=5%",
            options={"stdout": terminal, "stderr": terminal},
            **variables,
        )
        shown = b""
        while b"ignored" not in shown:
            shown += os.read(screen, 10_000)
        return shown

    assert b"\x1b[1;32mPass" in on_terminal()
    assert b"reading 1 of 1" in on_terminal()
    assert b"\x1b[1" not in on_terminal(NO_COLOR="1")
    piped = perfscope("diff", GPU, GPU, "--fail-above=5%")
    assert "\x1b" not in piped.stdout + piped.stderr


def test_timelines_among_profiles_are_passed_over():
    timeline = GPU.with_name("rank.trace.json")
    assert as_json("report", GPU, timeline) == as_json("report", GPU)
