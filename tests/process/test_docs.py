"""The docs' examples compile, and their links lead somewhere."""

import re
import sys
from pathlib import Path

import pytest
from conftest import BUILD, SOURCE, run

PAGES = [SOURCE / "README.md", *sorted((SOURCE / "docs").glob("*.md"))]
EXAMPLES = [
    pytest.param(*block, id=f"{page.name}-{number}")
    for page in PAGES
    for number, block in enumerate(
        re.findall("```(cpp|c|fortran)\n(.*?)```", page.read_text(), re.DOTALL)
    )
]
COMPILERS = {
    "cpp": ["g++", "-std=c++17", "example.cpp"],
    "c": ["gcc", "-std=c99", "example.c"],
    "fortran": ["gfortran", "-std=f2003", SOURCE / "include/perfscope.f90", "example.f90"],
}


@pytest.mark.parametrize(("language", "code"), EXAMPLES)
def test_example_builds_and_runs(language, code):
    Path(COMPILERS[language][-1]).write_text(code)
    flags = ["-Wall", "-Werror", "-fopenmp", "-DPERFSCOPE_COMPILED"]
    libraries = [BUILD / "src/caliper/libperfscope_caliper.a"] if "<caliper/" in code else []
    libraries += [BUILD / "libperfscope_compiled.a", "-lstdc++", "-lm"]
    libraries += ["-lgtest_main", "-lgtest"] if "<perfscope/gtest.hpp>" in code else []
    flags += ["-std=c++20"] if "<coroutine>" in code else []
    libraries += ["-ltbb"] if "<tbb/" in code else []
    libraries += ["-lbenchmark"] if "<perfscope/benchmark.hpp>" in code else []
    run(*COMPILERS[language], *flags, f"-I{SOURCE}/include", f"-I{SOURCE}/compat", *libraries)
    run("./a.out")


def test_the_python_examples_run():
    run(BUILD / "examples/quickstart", PERFSCOPE_OUTPUT="run.json,run.cali")
    text = "".join(page.read_text() for page in PAGES)
    examples = re.findall("```python\n(.*?)```", text, re.DOTALL)
    assert len(examples) >= 2
    for code in examples:
        assert "solve" in run(sys.executable, "-c", code).stdout


def test_the_guide_lists_every_variable():
    options = (SOURCE / "include/perfscope/detail/config/variables.hpp").read_text()
    guide = (SOURCE / "docs/guide.md").read_text()
    variables = re.findall(r'\{"(PERFSCOPE_\w+)"', options)
    assert len(variables) > 5
    assert [name for name in variables if f"| `{name}` |" not in guide] == []


def test_the_readme_shows_the_quickstart():
    assert (SOURCE / "examples/quickstart.cpp").read_text() in PAGES[0].read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(
        r"\]\((?!http|#)([^)#]+)[^)]*\)", re.sub("```.*?```", "", page.read_text(), flags=re.DOTALL)
    )
    assert [target for target in targets if not (page.parent / target).exists()] == []
