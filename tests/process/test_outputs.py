"""Where the profile goes, and the variables that say so."""

import os
import re
import resource
import socket
from pathlib import Path

import pytest
from conftest import calls, files, load, scenario

TREE = {"main": 1, "main/step": 100, "main/step/solve": 100, "main/load": 1}


def test_by_default_the_report_goes_to_stderr_and_no_file_is_written():
    result = scenario("tree")
    assert "\n    solve " in result.stderr
    assert (result.stdout, files()) == ("", [])


@pytest.mark.parametrize("value", ["0", " Off\r", "FALSE", '"no"'])
def test_recording_can_be_off(value):
    result = scenario("tree", PERFSCOPE_ENABLE=value, PERFSCOPE_OUTPUT="stderr,run.json")
    assert (result.stderr, files()) == ("", [])


def test_a_program_that_recorded_nothing_is_silent():
    assert scenario("nothing").stderr == ""
    assert scenario("tree", PERFSCOPE_OUTPUT="None").stderr == ""


def test_outputs_may_be_typed_loosely():
    result = scenario("tree", PERFSCOPE_OUTPUT=" My Run.JSON ,, StdOut,\tb.Cali,\r\n")
    assert files() == ["My Run.JSON", "b.Cali"]
    assert calls("My Run.JSON") == TREE
    assert "solve" in result.stdout
    assert result.stderr == ""


@pytest.mark.parametrize(
    ("variable", "value"),
    [("ENABLE", "maybe"), ("MAX_DEPTH", "-1"), ("MAX_DEPTH", "0"), ("MAX_DEPTH", "2x\x1b")],
)
def test_a_bad_value_gets_one_line_and_the_run_goes_on(variable, value):
    result = scenario("tree", PERFSCOPE_OUTPUT="run.json", **{"PERFSCOPE_" + variable: value})
    assert re.fullmatch(f"perfscope: PERFSCOPE_{variable} [ -~]* It accepts .*\n", result.stderr)
    assert calls() == TREE
    assert len(load()["notes"]) == 1


def test_an_unknown_format_falls_back_to_stderr():
    result = scenario("tree", PERFSCOPE_OUTPUT="run.xml")
    assert result.stderr.count('PERFSCOPE_OUTPUT cannot be "run.xml"') == 1
    assert "solve" in result.stderr


def test_filters():
    scenario("tree", PERFSCOPE_OUTPUT="run.json", PERFSCOPE_EXCLUDE=" st?p, lo* ")
    assert calls() == {"main": 1, "main/solve": 100}
    scenario("tree", PERFSCOPE_OUTPUT="run.json", PERFSCOPE_MAX_DEPTH=" 1 ")
    assert calls() == {"main": 1}


def test_the_environment_wins_over_configure():
    scenario("configured", "code.json", PERFSCOPE_OUTPUT="")
    assert calls("code.json") == {"main": 1, "main/step": 100}
    scenario("configured", "lost.json", PERFSCOPE_OUTPUT="run.json", PERFSCOPE_MAX_DEPTH="3")
    assert calls() == {"main": 1, "main/step": 100, "main/step/solve": 100}
    assert files() == ["code.json", "run.json"]


@pytest.mark.parametrize(
    ("variables", "name"),
    [
        ({"OMPI_COMM_WORLD_RANK": "3", "OMPI_COMM_WORLD_SIZE": "4"}, "run.3.json"),
        ({"OMPI_COMM_WORLD_RANK": "0", "OMPI_COMM_WORLD_SIZE": "1"}, "run.json"),
        ({"MV2_COMM_WORLD_RANK": "1", "MV2_COMM_WORLD_SIZE": "2"}, "run.1.json"),
        ({"PMIX_RANK": "0"}, "run.0.json"),
        ({"PMIX_RANK": "0", "SLURM_STEP_NUM_TASKS": "1"}, "run.json"),
        ({"PMIX_RANK": "2", "SLURM_STEP_NUM_TASKS": "1"}, "run.2.json"),
        ({"PALS_RANKID": "5"}, "run.5.json"),
        ({"FLUX_TASK_RANK": "6", "FLUX_JOB_SIZE": "8"}, "run.6.json"),
        ({"SLURM_PROCID": "2", "SLURM_STEP_ID": "0", "SLURM_STEP_NUM_TASKS": "4"}, "run.2.json"),
        ({"SLURM_PROCID": "0", "SLURM_NTASKS": "4"}, "run.json"),
        (
            {"PMI_RANK": "7", "PMI_SIZE": "8", "SLURM_PROCID": "1", "SLURM_STEP_ID": "0"},
            "run.7.json",
        ),
    ],
)
def test_ranks_write_files_of_their_own(variables, name):
    scenario("tree", PERFSCOPE_OUTPUT="run.json", **variables)
    assert files() == [name]


def test_placeholders():
    scenario("tree", PERFSCOPE_OUTPUT="r%r.json,%h.json,%h-%p.json,9%%.%r.json", PMI_RANK="2")
    host, pid = socket.gethostname(), load("r2.json")["metadata"]["pid"]
    assert set(files()) == {"r2.json", f"{host}.2.json", f"{host}-{pid}.json", "9%.2.json"}


def test_a_relative_path_means_the_directory_at_start_up():
    Path("elsewhere").mkdir()
    scenario("change_directory", "elsewhere", PERFSCOPE_OUTPUT="run.json")
    assert calls() == TREE


def test_a_failed_write_says_why_and_prints_the_report_once():
    result = scenario("tree", PERFSCOPE_OUTPUT="missing/a.json,missing/b.cali,run.json")
    assert "missing/a.json: No such file or directory" in result.stderr
    assert result.stderr.count("\n    solve ") == 1
    assert calls() == TREE


def test_a_write_that_fails_halfway_keeps_the_old_file_under_another_name():
    Path("run.json").write_text("old")
    limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))}
    result = scenario("tree", options=limit, PERFSCOPE_OUTPUT="run.json")
    assert "File too large" in result.stderr
    assert (files(), Path("run.json.old").read_text()) == (["run.json.old"], "old")


def test_links_and_pipes_are_written_through():
    os.symlink("target", "link.json")
    os.mkfifo("pipe.txt")
    reader = os.open("pipe.txt", os.O_RDONLY | os.O_NONBLOCK)
    scenario("tree", PERFSCOPE_OUTPUT="link.json,pipe.txt")
    assert Path("link.json").is_symlink()
    assert calls("target") == TREE
    assert b"solve" in os.read(reader, 10_000)


def test_a_closed_pipe_does_not_kill_the_program():
    reader, writer = os.pipe()
    os.close(reader)
    scenario("tree", options={"stderr": writer}, PERFSCOPE_OUTPUT="stderr,run.json")
    assert calls() == TREE


def test_write_returns_the_cause():
    assert scenario("write_to", "run.json").stdout == "written\n"
    assert calls() == TREE
    assert ".txt, .json, .cali or .trace.json" in scenario("write_to", "run").stdout
    assert "Not a directory" in scenario("write_to", "run.json/a.json").stdout


def test_a_tilde_and_the_null_device():
    Path("home").mkdir()
    home = str(Path("home").resolve())
    assert scenario("tree", PERFSCOPE_OUTPUT="/dev/null,~/run.json", HOME=home).stderr == ""
    assert calls("home/run.json") == TREE


@pytest.mark.parametrize("value", ["stderr run.json", "a.cali;run.json"])
def test_a_missing_comma_is_named(value):
    assert "Put commas between" in scenario("tree", PERFSCOPE_OUTPUT=value).stderr
    assert calls(value) == TREE


@pytest.mark.parametrize("value", ["missing/run.json", "stderr,missing/run.json"])
def test_any_rank_prints_the_report_that_it_cannot_write(value):
    result = scenario("tree", PERFSCOPE_OUTPUT=value, PMI_RANK="1", PMI_SIZE="2")
    assert result.stderr.count("\n    solve ") == 1
