"""The docs' examples compile, and their links lead somewhere."""

import re
from pathlib import Path

import pytest
from conftest import BUILD, SOURCE, run

PAGES = [SOURCE / "README.md", *sorted((SOURCE / "docs").glob("*.md"))]
EXAMPLES = [
    pytest.param(code, id=f"{page.name}-{number}")
    for page in PAGES
    for number, code in enumerate(re.findall("```cpp\n(.*?)```", page.read_text(), re.DOTALL))
]


@pytest.mark.parametrize("code", EXAMPLES)
def test_example_builds_and_runs(code):
    Path("example.cpp").write_text(code)
    flags = ["-std=c++17", "-Wall", "-Werror", "-fopenmp", "-DPERFSCOPE_COMPILED"]
    libraries = [BUILD / "libperfscope_compiled.a"]
    libraries += ["-lgtest_main", "-lgtest"] if "<perfscope/gtest.hpp>" in code else []
    libraries += ["-lbenchmark"] if "<perfscope/benchmark.hpp>" in code else []
    run("g++", *flags, f"-I{SOURCE}/include", "example.cpp", *libraries)
    run("./a.out")


def test_the_readme_shows_the_quickstart():
    assert (SOURCE / "examples/quickstart.cpp").read_text() in PAGES[0].read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    targets = re.findall(
        r"\]\((?!http|#)([^)#]+)[^)]*\)", re.sub("```.*?```", "", page.read_text(), flags=re.DOTALL)
    )
    assert [target for target in targets if not (page.parent / target).exists()] == []
