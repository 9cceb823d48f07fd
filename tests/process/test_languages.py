"""C, Fortran and C++ in one program."""

from pathlib import Path

import pytest
from conftest import BUILD, SOURCE, calls, load, run

FOLDER = SOURCE / "tests/languages"
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Werror", f"-I{SOURCE}/include"]


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixed")
    for command in (
        ["gcc", "-std=c99", "-c", FOLDER / "assemble.c"],
        ["g++", "-std=c++17", "-DPERFSCOPE_COMPILED", "-c", FOLDER / "solve.cpp"],
        ["gfortran", "-std=f2003", "-c", SOURCE / "include/perfscope.f90"],
        ["gfortran", FOLDER / "main.f90", "assemble.o", "solve.o", "perfscope.o"],
    ):
        libraries = [] if "-c" in command else [BUILD / "libperfscope_compiled.a", "-lstdc++"]
        run(*command, *libraries, *STRICT, options={"cwd": folder})
    return folder / "a.out"


def test_three_languages_share_one_tree(mixed):
    result = run(mixed, PERFSCOPE_OUTPUT="run.json")
    assert (result.stdout, result.stderr) == ("T\n", "")
    assert calls() == {
        "step": 3,
        "step/assemble": 3,
        "step/assemble/solve": 3,
        "step/assemble/solve/smooth": 6,
        "step/(null)": 3,
    }


def test_metadata_keeps_its_type(mixed):
    run(mixed, PERFSCOPE_OUTPUT="run.json")
    given = {key: repr(value) for key, value in load()["metadata"].items() if key[1] == "."}
    assert given == {
        "c.int": "-1",
        "c.uint": str(2**64 - 1),
        "c.double": "2.5",
        "c.bool": "False",
        "c.string": "'text'",
        "f.int32": "-4",
        "f.int64": str(2**40),
        "f.real32": "0.5",
        "f.real64": "0.1",
        "f.logical": "True",
        "f.string": "'step'",
    }


def test_a_failed_flush_is_told(mixed):
    result = run(mixed, PERFSCOPE_OUTPUT="/dev/null/run.json")
    assert result.stdout == "F\n"
    assert "Cannot write /dev/null/run.json" in result.stderr


def test_disabled_c_needs_no_library():
    Path("main.c").write_text("""
        #include <perfscope.h>
        void solve(void) {}
        int main(void) { perfscope_reset(); perfscope_flush(); return !perfscope_flush(); }""")
    run("gcc", "-std=c99", *STRICT, "-DPERFSCOPE_DISABLE", "main.c", FOLDER / "assemble.c")
    assert run("./a.out").stderr == ""
