"""Starts MPI jobs on this machine alone."""

import os
import subprocess
from contextlib import contextmanager

from conftest import BUILD, run

PLUGIN = BUILD / "plugins/mpi/libperfscope_mpi.so"
PROGRAMS = BUILD / "tests/mpi"
ON_THIS_MACHINE = {
    "MPIEXEC_TIMEOUT": "60",  # So that a hang leaves no ranks behind.
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",  # As --oversubscribe, which MPICH would refuse.
    "OMPI_MCA_mpi_yield_when_idle": "1",
    "OMPI_MCA_oob_tcp_if_include": "lo",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_btl_vader_single_copy_mechanism": "none",
    "OMPI_MCA_osc": "sm",
    "UCX_TLS": "self,sm",
    "ASAN_OPTIONS": "detect_leaks=0",  # Open MPI has leaks of its own.
}


def ranks(count, *command, plugin=True, **variables):
    """One part of a job's command line."""
    variables |= {"LD_PRELOAD": PLUGIN} if plugin else {}
    return ["-n", str(count), "env", *(f"{k}={v}" for k, v in variables.items()), *command]


def command_line(parts):
    arguments = [word for part in parts for word in (":", *part)][1:]
    return [os.environ.get("MPIEXEC", "mpirun"), *arguments]


def launch(*parts, **keywords):
    return run(*command_line(parts), **ON_THIS_MACHINE, **keywords)


@contextmanager
def running(*parts, **variables):
    """A job to watch as it runs. It is ended afterwards, if it has not ended by itself."""
    kept = {key: os.environ[key] for key in ("PATH", "LD_LIBRARY_PATH") if key in os.environ}
    environment = kept | ON_THIS_MACHINE | variables
    streams = {"stdin": subprocess.DEVNULL, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command_line(parts), env=environment, **streams) as launcher:
        try:
            yield launcher
        finally:
            launcher.terminate()
            try:
                launcher.communicate(timeout=5)
            except subprocess.TimeoutExpired:  # Open MPI 4's launcher can hang as it ends a job.
                launcher.kill()
