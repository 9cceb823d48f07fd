"""Every way to get perfscope into a project, each from outside the checkout."""

import json
import os
import re
import shlex
import shutil
from pathlib import Path

import pytest
from conftest import BUILD, SOURCE, calls, load, run

TREE = {"step": 1, "step/solve": 2}
SOURCES = {
    "app.cpp": """#include <perfscope.hpp>
        void solve() { PERFSCOPE_FUNCTION(); }
        int main() { PERFSCOPE_SCOPE("step"); solve(); solve(); }""",
    "app.c": """#include <perfscope.h>
        void solve(void) { perfscope_begin_region("solve"); perfscope_end_region("solve"); }
        int main(void) {
          perfscope_begin_region("step"); solve(); solve(); perfscope_end_region("step"); }""",
    "app.f90": """use perfscope
        call perfscope_begin_region("step")
        do i = 1, 2
          call perfscope_begin_region("solve"); call perfscope_end_region("solve")
        end do
        call perfscope_end_region("step")
        end""",
    "cali.c": """#include <caliper/cali.h>
        void solve(void) { CALI_MARK_FUNCTION_BEGIN; CALI_MARK_FUNCTION_END; }
        int main(void) { CALI_WRAP_STATEMENT("step", solve(); solve()); }""",
}


@pytest.fixture(autouse=True)
def sources(clean_folder):
    for name, text in SOURCES.items():
        Path(name).write_text(text + "\n")


@pytest.fixture(scope="module")
def moved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("install")
    run("cmake", "--install", BUILD, "--prefix", folder / "installed")
    return (folder / "installed").rename(folder / "moved here")


def assert_reports(program="./a.out"):
    assert "solve" in run(program, PERFSCOPE_OUTPUT="stderr,run.json").stderr
    assert calls() == TREE
    Path("run.json").unlink()


def configure(languages, body, *options, **keywords):
    Path("CMakeLists.txt").write_text(
        f"cmake_minimum_required(VERSION 3.21)\nproject(user {languages})\n{body}"
    )
    return run("cmake", "-B", "out", "-G", "Ninja", *options, **keywords)


def program(name, source, target):
    return f"\nadd_executable({name} {source})\ntarget_link_libraries({name} {target})\n"


def assert_all_report(*names):
    run("cmake", "--build", "out")
    for name in names:
        assert_reports(f"out/{name}")


def test_a_plain_include_path_to_an_install(moved):
    run("g++", "-std=c++17", f"-I{moved}/include", "app.cpp")
    assert_reports()
    assert not (moved / "include/caliper").exists()


def test_find_package_with_components(moved):
    configure(
        "C CXX Fortran",
        "find_package(perfscope 0.1 REQUIRED COMPONENTS caliper fortran)"
        + program("header_only", "app.cpp", "perfscope::perfscope")
        + program("compiled", "app.cpp", "perfscope::compiled")
        + program("fortran", "app.f90", "perfscope::fortran")
        + program("cali", "cali.c", "perfscope::caliper"),
        f"-DCMAKE_PREFIX_PATH={moved}",
    )
    assert_all_report("header_only", "compiled", "fortran", "cali")


def test_a_c_project_that_looks_for_caliper(moved):
    (folder,) = moved.glob("lib*/cmake/perfscope/caliper")
    body = "find_package(caliper 2.9 REQUIRED)" + program("cali", "cali.c", "caliper")
    configure("C", body + program("c", "app.c", "perfscope::compiled"), f"-Dcaliper_DIR={folder}")
    assert_all_report("cali", "c")


def test_a_missing_dependency_names_its_package(moved):
    packages = {
        "cuda": "nvidia-cuda-toolkit",
        "fortran": "gfortran",
        "hip": "libamdhip64-dev",
        "kokkos": "libtrilinos-kokkos-dev",
        "mpi": "libopenmpi-dev",
        "nvtx": "nvidia-cuda-dev",
        "papi": "libpapi-dev",
        "typo": 'no component "typo"',
    }
    body = f"""
        find_package(perfscope REQUIRED)
        set(CMAKE_FIND_ROOT_PATH ${{CMAKE_BINARY_DIR}}/nowhere)
        foreach(kind INCLUDE LIBRARY)
          set(CMAKE_FIND_ROOT_PATH_MODE_${{kind}} ONLY)
        endforeach()
        foreach(package CUDAToolkit Kokkos MPI)
          set(CMAKE_DISABLE_FIND_PACKAGE_${{package}} ON)
        endforeach()
        foreach(component {" ".join(packages)})
          find_package(perfscope COMPONENTS ${{component}})
        endforeach()"""
    said = " ".join(configure("CXX", body, f"-DCMAKE_PREFIX_PATH={moved}").stderr.split())
    assert [package for package in packages.values() if package not in said] == []


@pytest.mark.parametrize(
    ("package", "compiler", "source"),
    [
        ("perfscope", "g++", "app.cpp"),
        ("perfscope-compiled", "gcc", "app.c"),
        ("perfscope-compiled", "gfortran", "app.f90"),
        ("perfscope-caliper", "gcc", "cali.c"),
    ],
)
def test_pkg_config(moved, package, compiler, source):
    (folder,) = moved.glob("lib*/pkgconfig")
    flags = run("pkg-config", "--cflags", "--libs", package, PKG_CONFIG_PATH=folder).stdout
    module = [moved / "include/perfscope.f90"] if compiler == "gfortran" else []
    run(compiler, *module, source, *shlex.split(flags))
    assert_reports()


def fetch_content():
    """From a repository of the working tree, so that what is not yet committed is tested too."""
    git = ["git", f"--git-dir={Path('origin.git').resolve()}", f"--work-tree={SOURCE}"]
    run("git", "init", "--bare", "--initial-branch=main", "origin.git")
    run(*git, "-c", "core.compression=0", "add", "--all", options={"cwd": SOURCE})
    run(*git, "-c", "user.name=test", "-c", "user.email=test@example.org", "commit", "-m", "All")
    return f"""
        include(FetchContent)
        FetchContent_Declare(perfscope GIT_REPOSITORY file://{Path.cwd()}/origin.git GIT_TAG main)
        FetchContent_MakeAvailable(perfscope)"""


def add_subdirectory():
    return f"add_subdirectory({SOURCE} perfscope)"


@pytest.mark.parametrize("way", [add_subdirectory, fetch_content])
def test_a_subproject_leaves_its_parent_alone(way):
    body = way() + program("app", "app.cpp", "perfscope::perfscope")
    body += "add_library(other OBJECT app.cpp)\nset_target_properties(other PROPERTIES"
    body += " EXCLUDE_FROM_ALL ON)"
    trace = ["--trace-format=json-v1", "--trace-redirect=trace.json"]
    configure("CXX", body, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *trace)

    commands = [json.loads(line) for line in Path("trace.json").read_text().splitlines()[1:]]
    ours = [each for each in commands if "/share/cmake" not in each["file"]]
    assert {each["args"][0] for each in ours if each["cmd"].startswith("find_")} == {"Threads"}

    compiled = json.loads(Path("out/compile_commands.json").read_text())
    (other,) = [each["command"] for each in compiled if "other.dir" in each["command"]]
    assert re.findall(r" (-\S+)", other) == ["-o", "-c"]

    assert_all_report("app")
    assert [path.name for path in Path("out").rglob("*.o")] == ["app.cpp.o"]
    run("cmake", "--install", "out", "--prefix", "installed")
    assert not Path("installed").exists()


def files_under(folder):
    return {path.relative_to(folder) for path in Path(folder).rglob("*") if path.is_file()}


def plugins_under(folder):
    return {path.stem.removeprefix("libperfscope_") for path in folder.rglob("libperfscope_*.so")}


def assert_plugins_work(prefix):
    """Each is there and needs nothing of the build, and those that need no hardware record."""
    assert plugins_under(prefix) == plugins_under(BUILD / "plugins")
    for library in prefix.rglob("libperfscope_*.so"):
        assert str(BUILD) not in run("readelf", "--dynamic", library).stdout.replace(
            str(prefix), ""
        )
    Path("plain.c").write_text("""
        #include <stdio.h>
        #include <stdlib.h>
        #include <time.h>
        void spin(void) { while (clock() < CLOCKS_PER_SEC / 5) for (int i = 0; i < 99999; ++i); }
        int main(void) {
          #pragma omp parallel num_threads(1)
          spin();
          FILE* out = fopen("plain.out", "w");
          return !fwrite(calloc(1, 1 << 20), 1 << 20, 1, out) || fclose(out); }""")
    run("gcc", "-g", "-fopenmp", "plain.c", "-o", "plain")
    run(prefix / "bin/perfscope", "run", "--heap", "-o", "plain.json", "--", "./plain")
    profile = load("plain.json")
    assert [region["kind"] for region in profile["regions"]] == ["parallel"]
    assert "spin" in {function["name"] for function in profile["functions"]}
    assert profile["heap"]["peak_bytes"] >= 1 << 20
    assert profile["io"]["written_bytes"] == 1 << 20


def test_the_plugins_of_a_moved_install(moved):
    prefix = Path("elsewhere").resolve()  # LD_PRELOAD cannot hold the space in `moved`.
    shutil.copytree(moved, prefix, copy_function=os.link)
    assert_plugins_work(prefix)
    for shipped in ("man/man1/perfscope.1", "*/completions/perfscope", "zsh/*/_perfscope"):
        (path,) = prefix.glob("share/" + shipped)
        assert "report" in path.read_text()


def test_a_subproject_can_have_the_command_and_every_plugin():
    """A build would take minutes, so this checks that each would be where `run` looks."""
    body = "set(PERFSCOPE_BUILD_COMMAND ON)\nset(PERFSCOPE_BUILD_PLUGINS ON)" + fetch_content()
    found = re.findall(
        r"(?m)^((?:PERFSCOPE|CUDAToolkit)_\w+:\w*PATH=/.*)", (BUILD / "CMakeCache.txt").read_text()
    )
    configure("CXX", body, *(f"-D{setting}" for setting in found))
    commands = run("ninja", "-C", "out", "-t", "commands").stdout
    assert "-o _deps/perfscope-build/tools/perfscope " in commands
    for name in plugins_under(BUILD / "plugins"):
        assert f"-o _deps/perfscope-build/plugins/{name}/libperfscope_{name}.so " in commands


def assert_usable(prefix, install):
    assert files_under(prefix) == files_under(install)
    (library,) = Path(prefix).glob("lib*/libperfscope_compiled.a")
    run("g++", "-DPERFSCOPE_COMPILED", f"-I{prefix}/include", "app.cpp", library)
    assert_reports()
    run(f"{prefix}/bin/perfscope", "run", "-o", "run.json", "--", "./a.out")
    assert calls() == TREE


def test_the_archive(moved):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", Path.cwd())
    (archive,) = Path().glob("perfscope-*.tar.gz")
    run("tar", "xf", archive)
    assert_usable(archive.name.removesuffix(".tar.gz"), moved)


def test_the_debian_package(moved):
    run("cpack", "--config", BUILD / "CPackConfig.cmake", "-B", Path.cwd(), "-G", "DEB")
    (package,) = Path().glob("perfscope_*.deb")
    assert "libstdc++6" in run("dpkg-deb", "--field", package, "Depends").stdout
    run("dpkg-deb", "--extract", package, "root")
    assert_usable("root/usr", moved)
    assert_plugins_work(Path("root/usr").resolve())


@pytest.fixture
def single_header(moved):
    Path("perfscope.hpp").write_bytes(
        (moved / "share/perfscope/single_header/perfscope.hpp").read_bytes()
    )
    return ["-std=c++17", "-Wall", "-Wextra", "-Wundef", "-Werror", "-I."]


def test_the_single_header(single_header):
    run("g++", *single_header, "app.cpp")
    assert_reports()
    run("g++", *single_header, "-DPERFSCOPE_DISABLE", "app.cpp")
    assert run("./a.out").stderr == ""


@pytest.mark.parametrize(
    ("vendor", "setting"), [("cuda", "CUDAToolkit_BIN_DIR"), ("hip", "PERFSCOPE_HIP_INCLUDE_DIR")]
)
def test_the_single_header_holds_the_other_headers(single_header, vendor, setting):
    found = re.search(setting + ":PATH=(/.*)", (BUILD / "CMakeCache.txt").read_text())
    if not found:
        pytest.skip(f"needs the headers of {vendor}")
    Path("more.cpp").write_text(f"""
        #include <perfscope.hpp>
        #define PERFSCOPE_INCLUDE_{vendor.upper()}_HPP
        #define PERFSCOPE_INCLUDE_TESTING_HPP
        #include <perfscope.hpp>
        using perfscope::Check, perfscope::{vendor}::KernelScope;""")
    flags = ["-D__HIP_PLATFORM_AMD__", f"-idirafter{found[1]}/../include"]
    run("g++", *single_header, *flags, "-fsyntax-only", "more.cpp")
