"""One tree for an executable, its libraries and its modules, all with hidden visibility."""

from conftest import PROGRAMS, calls, run

MODULES = [
    argument
    for name in ("first", "second")
    for argument in (PROGRAMS / f"lib{name}_module.so", name)
]


def test_libraries_and_closed_modules_join_the_executables_tree():
    result = run(PROGRAMS / "annotated_loader", *MODULES, PERFSCOPE_OUTPUT="run.json,stderr")
    assert result.stderr.count("elapsed") == 1
    expected = {"linked loads": 1, "main": 1, "main/linked": 1, "linked unloads": 1}
    for name in ("first", "second"):
        expected |= {name: 1, f"main/{name}": 1, f"main/{name} loads": 1, f"main/{name} unloads": 1}
    assert calls() == expected


def test_modules_share_a_tree_when_the_executable_has_no_perfscope():
    result = run(PROGRAMS / "plain_loader", *MODULES, PERFSCOPE_OUTPUT="run.json,stderr")
    assert result.stderr.count("elapsed") == 1
    assert calls() == {
        name + event: count
        for name in ("first", "second")
        for event, count in (("", 2), (" loads", 1), (" unloads", 1))
    }


def test_two_threads_load_at_once():
    for _ in range(30):
        run(PROGRAMS / "plain_loader", *MODULES, PERFSCOPE_OUTPUT="run.json", AT_ONCE="1")
        assert (calls()["first"], calls()["second"]) == (2, 2)
