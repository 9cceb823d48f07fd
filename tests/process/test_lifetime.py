"""Start-up, exit and fork."""

from conftest import PROGRAMS, by_path, calls, files, load, run, scenario


def test_static_constructors_and_destructors_are_in_the_report():
    scenario("nothing", WITH_STATICS="1", PERFSCOPE_OUTPUT="run.json")
    assert calls() == {"static constructor": 1, "static destructor": 1}


def test_regions_open_at_exit_get_one_line_and_are_kept():
    result = scenario("exit_inside", status=3, PERFSCOPE_OUTPUT="run.json,stderr")
    assert result.stderr.count("still open at exit") == 1
    assert calls() == {"main": 1, "main/fatal error": 1}
    assert "fatal error" in load()["notes"][0]


def test_flush_writes_open_regions():
    scenario("flush_and_die", PERFSCOPE_OUTPUT="run.json")
    assert by_path(load())["main",]["open_calls"] == 1
    assert calls()["main/done"] == 1


def test_a_detached_thread_may_record_through_exit():
    for _ in range(5):
        scenario("detached", PERFSCOPE_OUTPUT="run.json")
        assert calls()["spin"] > 0


def test_a_forked_child_reports_its_own_work_in_its_own_file():
    scenario("forks", PERFSCOPE_OUTPUT="run.json")
    child, parent = files()
    assert calls(parent) == {"main": 1, "main/before": 1, "main/after": 1}
    assert calls(child) == {"main": 1, "main/child": 1}
    assert child == f"run.{load(child)['metadata']['pid']}.json"


def test_a_scope_may_sit_in_the_allocator():
    run(PROGRAMS / "scope_in_allocator", PERFSCOPE_OUTPUT="run.json")
    assert calls()["main/new"] > 0
