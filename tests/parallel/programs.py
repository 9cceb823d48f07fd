"""Compiles small programs with the light header, and records them."""

from pathlib import Path

from conftest import SOURCE, by_path, load, run
from profiles import perfscope

PREAMBLE = """#include <perfscope/scope.h>
#include <perfscope/scope.hpp>
#include <fcntl.h>
#include <unistd.h>
#include <cstdio>
#include <cstdlib>
#include <ctime>
inline void spin(double ms, clockid_t clock = CLOCK_MONOTONIC) {
  const auto now = [=] {
    timespec t;
    clock_gettime(clock, &t);
    return t.tv_sec * 1e3 + t.tv_nsec / 1e6;
  };
  for (const double end = now() + ms; now() < end;)
    for (volatile int i = 0; i < 9999; i = i + 1) {}
}
#line 1
"""


def build(source, *flags, compiler="g++"):
    Path("app.cpp").write_text(PREAMBLE + source)
    run(compiler, "-std=c++17", "-O1", f"-I{SOURCE}/include", "app.cpp", *flags, "-o", "app")


def record(*options, command=("./app",), **variables):
    """The profile, and its regions by path."""
    perfscope("run", "-o", "run.json", *options, "--", *command, **variables)
    profile = load()
    return profile, {"/".join(path): region for path, region in by_path(profile).items()}


def report(*options):
    return perfscope("report", *options, "run.json").stdout


def words(text):
    return " ".join(text.split())


def rules(profile):
    return [finding["rule"] for finding in profile["findings"]]
