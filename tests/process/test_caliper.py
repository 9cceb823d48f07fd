"""A program that was annotated for Caliper."""

import fnmatch
from pathlib import Path

import pytest
from conftest import BUILD, SOURCE, calls, files, load, run

FOLDER = SOURCE / "tests/languages"
# What Caliper 2.15 gives for the same program.
FROM_C = {
    "from_c": 1,
    "from_c/sweeps": 1 + 2,
    "from_c/sweeps/wrapped": 2,
    "from_c/phase": 1,
    "from_c/phase/halo": 1,
    "from_c/by name": 1,
}
TREE = {"work": 1, "work/steps": 1 + 3, "work/steps/a name that does not last for long": 3} | {
    f"work/{path}": count for path, count in FROM_C.items()
}


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    path = tmp_path_factory.mktemp("caliper") / "program"
    flags = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{SOURCE}/compat"]
    run("gcc", "-std=c99", *flags, "-c", FOLDER / "caliper_macros.c", "-o", f"{path}.o")
    libraries = [BUILD / "src/caliper/libperfscope_caliper.a", BUILD / "libperfscope_compiled.a"]
    sources = [FOLDER / "caliper_macros.cpp", f"{path}.o"]
    run("g++", "-std=c++11", *flags, *sources, *libraries, "-o", path)
    return path


def reports(text):
    return text.count("wrapped")


def test_the_tree_and_the_globals(program):
    assert run(program, PERFSCOPE_OUTPUT="run.json").stderr == ""
    assert calls() == TREE
    given = {"int": -2, "uint": 7, "double": 0.5, "string": "text"}
    assert given.items() <= load()["metadata"].items()


@pytest.mark.parametrize(
    ("configuration", "written"),
    [
        ("runtime-profile", ["region_profile.cali"]),
        ("hatchet-region-profile", ["region_profile.cali"]),
        ("spot", ["spot_*.cali"]),
        ("spot(output=a.cali)", ["a.cali"]),
        ("spot,output=a_b.cali", ["a_b.cali"]),
        ("output=a.cali,spot()", ["a.cali"]),
        (' Spot ( OUTPUT = "A (1).cali" ) , ', ["A (1).cali"]),
        ("'spot(output=a.cali,region.count)'", ["a.cali"]),
        ("spot(output=a.cali),runtime-report(output=b.txt),calc.inclusive", ["a.cali", "b.txt"]),
    ],
)
def test_a_configuration_chooses_the_files(program, configuration, written):
    assert run(program, CALI_CONFIG=configuration).stderr == ""
    for name, pattern in zip(files(), written, strict=True):
        assert fnmatch.fnmatch(name, pattern)
        assert "wrapped" in Path(name).read_text()
        assert Path(name).read_text().startswith("__rec=") == name.endswith(".cali")


@pytest.mark.parametrize(
    ("configuration", "counts"),
    [("", (0, 1)), ("runtime-report", (0, 1)), ("runtime-report(output=stdout)", (1, 0))],
)
def test_a_report_goes_to_its_stream(program, configuration, counts):
    result = run(program, CALI_CONFIG=configuration)
    assert (reports(result.stdout), reports(result.stderr), files()) == (*counts, [])


@pytest.mark.parametrize(
    ("configuration", "named", "written"),
    [
        ("event-trace", '"event-trace" is not supported', []),
        ("spot(output=a.cali),loop-report(x=1)", '"loop-report" is not supported', ["a.cali"]),
        ("runtime-report,profile.mpi", '"profile.mpi" is not supported', []),
        ("spot(level=phase,output=a.cali)", '"level" is not supported', ["a.cali"]),
        ("spot(output=a.cali", 'must end in ")"', []),
        ("runtime-report(output=a.log)", '"a.log.txt", not "a.log"', ["a.log.txt"]),
        ("runtime-profile(output=stdout)", 'not "stdout"', ["region_profile.cali"]),
        ('runtime-profile(output="a,b.cali")', 'not "a,b.cali"', ["region_profile.cali"]),
    ],
)
def test_anything_else_is_named_and_the_data_is_kept(program, configuration, named, written):
    said = run(program, CALI_CONFIG=configuration).stderr
    assert said.count(named) == 1
    assert (files(), reports(said)) == (written, 0 if written else 1)


def test_a_manager_records_from_start_to_stop(program):
    run(program, "manage", "spot", PERFSCOPE_OUTPUT="run.json")
    assert (calls(), files()) == (TREE, ["run.json"])


def test_a_manager_leaves_the_environments_channel_running(program):
    said = run(program, "manage", "spot(output=a.cali)", CALI_CONFIG="runtime-report").stderr
    assert said.startswith("flushed\n")
    assert "before the start" in said
    assert "after the stop" in said
    assert files() == ["a.cali"]


def test_a_manager_reports_once_at_its_flush(program):
    said = run(program, "manage", "runtime-report").stderr
    assert reports(said) == 1
    assert said.endswith("flushed\n")


def test_an_unknown_recipe_is_an_error_but_an_option_is_not(program):
    assert '"mpi-report"' in run(program, "manage", "mpi-report").stdout
    assert run(program, "manage", "runtime-report(profile.mpi)").stdout == ""


def test_a_manager_in_c(program):
    run(program, "manage from C", "spot")
    assert files() == ["default.cali"]
    run(program, "manage from C", "spot,typo", status=1, PERFSCOPE_OUTPUT="run.json")
    assert calls() == FROM_C


def test_what_is_unsupported_is_named_once_and_stays_out_of_the_tree(program):
    said = run(program, "unsupported", PERFSCOPE_OUTPUT="run.json", CALI_CONFIG_FILE="x").stderr
    assert calls() == {"inside": 3}
    names = ["CALI_SERVICES_ENABLE", "CALI_CONFIG_FILE", "level", "time", "loop"]
    assert sorted(line.split('"')[1] for line in said.splitlines()) == sorted(names)
    assert len(load()["notes"]) == len(names)
