"""However a process ends, its profile is kept, and it ends as it would have."""

import json
import os
import random
import resource
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from conftest import PROGRAMS, SANITIZED, calls, files, load, run

ENDINGS = PROGRAMS / "endings"
plain_build_only = pytest.mark.skipif(SANITIZED, reason="a sanitizer has its own handlers")
redirected = pytest.mark.skipif(SANITIZED, reason="a linked-in sanitizer takes these calls itself")
TREE = {"main": 1, "main/setup": 1, "main/solve": 1}
SENT = ["SIGTERM", "SIGINT", "SIGHUP", "SIGXCPU", "SIGUSR1", "SIGQUIT", "SIGALRM", "SIGPIPE"]


def end(name, status, **variables):
    return run(ENDINGS, name, status=status, **({"PERFSCOPE_OUTPUT": "run.json"} | variables))


@contextmanager
def running(name, prepare=None, **variables):
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    environment = {"PERFSCOPE_OUTPUT": "run.json"} | variables

    def start():
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # A background job ignores these.
        signal.signal(signal.SIGQUIT, signal.SIG_DFL)
        signal.signal(signal.SIGHUP, signal.SIG_DFL)
        if prepare:
            prepare()

    with subprocess.Popen(
        [ENDINGS, name],
        env=environment,
        text=True,
        preexec_fn=start,
        **streams,
    ) as process:
        try:
            assert process.stdout.readline() == "ready\n"
            yield process
        except BaseException:
            process.kill()
            raise


def expect_rescued(cause):
    profile = load()
    assert (profile["metadata"]["partial"], profile["metadata"]["ended_by"]) == (True, cause)
    assert profile["notes"][-2:] == [
        f"This profile is partial: {cause} ended the program.",
        "It was in main > solve.",
    ]
    assert TREE.items() <= calls().items()


@pytest.mark.parametrize("name", SENT)
def test_a_signal_from_outside(name):
    with running("waits") as process:
        process.send_signal(signal.Signals[name])
        assert process.wait(100) == -signal.Signals[name]
    expect_rescued(name)


@pytest.mark.parametrize(
    ("name", "status", "cause"),
    [
        ("abort", -signal.SIGABRT, "SIGABRT"),
        ("throws", -signal.SIGABRT, "an uncaught exception"),
        pytest.param("_exit", 3, "_exit", marks=redirected),
        ("quick_exit", 3, "quick_exit"),
        pytest.param("crashes", -signal.SIGSEGV, "SIGSEGV", marks=plain_build_only),
        pytest.param("overflows", -signal.SIGSEGV, "SIGSEGV", marks=plain_build_only),
        pytest.param("overflows_on_a_thread", -signal.SIGSEGV, "SIGSEGV", marks=plain_build_only),
        pytest.param("frees_twice", -signal.SIGABRT, "SIGABRT", marks=plain_build_only),
    ],
)
def test_an_end_from_within(name, status, cause):
    end(name, status, PERFSCOPE_RESCUE="off")
    assert "run.json" not in files()
    end(name, status)
    expect_rescued(cause)


def test_the_report_says_first_that_it_is_partial():
    report = end("throws", -signal.SIGABRT, PERFSCOPE_OUTPUT="stderr").stderr
    assert report.index("diverged") < report.index("It was in main > solve") < report.index("setup")


@plain_build_only
def test_a_crash_still_dumps_core():
    def dumps(rescue):
        most = resource.getrlimit(resource.RLIMIT_CORE)[1]
        process = subprocess.Popen(
            [ENDINGS, "crashes"],
            env={"PERFSCOPE_OUTPUT": "run.json", "PERFSCOPE_RESCUE": rescue},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_CORE, (most, most)),
        )
        process.returncode = os.waitpid(process.pid, 0)[1]
        return os.WCOREDUMP(process.returncode)

    if not dumps("0"):
        pytest.skip("this machine writes no core dumps")
    assert dumps("1")


@pytest.mark.skipif(not SANITIZED, reason="needs a sanitizer")
def test_a_sanitizer_still_reports_a_crash():
    assert "Sanitizer" in end("crashes", None).stderr


@pytest.mark.parametrize(
    "name", [pytest.param("handles_only_a_default", marks=redirected), "handled_from_the_start"]
)
def test_the_programs_handler_is_left_alone(name):
    assert end(name, 0).stdout == "handled\n"
    assert "partial" not in load()["metadata"]


@redirected
def test_a_handler_that_restores_the_default_gets_the_profile_too():
    assert end("handles_and_raises_again", -signal.SIGTERM).stdout == "handled\n"
    expect_rescued("SIGTERM")


def test_an_ignored_signal_stays_ignored():
    with running("waits", lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN)) as process:
        process.send_signal(signal.SIGHUP)
        process.stdin.close()
        assert process.wait(100) == 0
    assert "partial" not in load()["metadata"]


@plain_build_only
def test_python_keeps_its_keyboard_interrupt_and_sees_defaults():
    script = f"""
import ctypes, os, signal
signal.signal(signal.SIGINT, signal.default_int_handler)
ctypes.CDLL("{PROGRAMS}/libfirst_module.so").first()
try:
    signal.raise_signal(signal.SIGINT)
except KeyboardInterrupt:
    print(signal.signal(signal.SIGTERM, signal.SIG_DFL) == signal.SIG_DFL, flush=True)
os.kill(os.getpid(), signal.SIGTERM)
"""
    result = run(sys.executable, "-c", script, status=-signal.SIGTERM, PERFSCOPE_OUTPUT="run.json")
    assert result.stdout == "True\n"
    assert load()["metadata"]["ended_by"] == "SIGTERM"


def test_an_output_that_blocks_does_not_keep_the_process_alive():
    os.mkfifo("run.json")
    reader = os.open("run.json", os.O_RDWR | os.O_NONBLOCK)
    while True:
        try:
            os.write(reader, b"x" * 4096)
        except BlockingIOError:
            break
    with running("waits") as process:
        process.terminate()
        assert process.wait(100) == -signal.SIGTERM
    os.close(reader)


@plain_build_only
def test_signals_at_random_moments():
    """scripts/stress sends many more."""
    chance = random.Random(os.environ.get("STRESS_SEED", "1"))
    for _ in range(int(os.environ.get("STRESS_SIGNALS", "40"))):
        sent = signal.Signals[chance.choice([*SENT, "SIGABRT", "SIGSEGV"])]
        with running("is_busy") as process:
            threads = sorted(map(int, os.listdir(f"/proc/{process.pid}/task")))
            time.sleep(chance.random() / 200)
            os.kill(chance.choice(threads), sent)  # That thread gets it, unless it blocks it.
            assert process.wait(100) == -sent
        assert json.loads(Path("run.json").read_text())["metadata"]["ended_by"] == sent.name
        os.remove("run.json")


@redirected
def test_a_child_that_leaves_by_exit_without_cleanup_has_its_own_profile():
    end("forks_a_child", 0)
    [child] = [name for name in files() if name != "run.json"]
    assert calls(child)["main/solve/child"] == 1
    assert "partial" not in load(child)["metadata"]


@redirected
def test_a_signal_as_a_child_starts_or_ends_neither_loses_nor_doubles_its_calls():
    end("terminates_children", 0)
    children = [json.loads(Path(name).read_text()) for name in files() if name != "run.json"]
    names = [region["name"] for child in children for region in child["regions"]]
    assert (names.count("child"), names.count("setup")) == (200, 0)


def test_processes_that_are_alive_together_keep_their_own_files():
    with running("waits") as first:
        assert "Another process has" in end("returns", 0).stderr
        first.stdin.close()
        assert first.wait(100) == 0
    assert load()["metadata"]["pid"] == first.pid
    assert len(files()) == 2


def test_the_file_of_an_earlier_run_does_not_pass_for_that_of_a_killed_one():
    end("returns", 0)
    with running("waits") as process:
        process.kill()
    assert files() == ["run.json.old"]
    end("returns", 0)
    end("returns", 0)
    assert "run.json" in files()


def test_what_has_no_effect_is_named():
    assert "PERFSCOPE_OUTPUT" in end("returns", 0, PERFSCOPE_OUPUT="x.json").stderr
    end("returns", 0, PERFSCOPE_EXCLUDE="set*,slove")
    [note] = load()["notes"]
    assert '"slove" matched no region' in note
