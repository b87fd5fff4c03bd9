"""A process that may not have all the threads it asks for goes on with fewer, or says why it cannot."""

import json
import os
import resource
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

UNUSED_USER = 54321


def limited(which, most):
    return lambda: resource.setrlimit(which, (most, most))


def hash_of(done):
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout.splitlines()[-1])["hash"]


@pytest.fixture(scope="module")
def run_flock(build, flock):
    """Runs a flock that is large enough to use its threads. Any user may, wherever the program was built."""
    with tempfile.TemporaryDirectory() as folder, open(build / "skein", "rb") as program:
        Path(folder).chmod(0o755)
        Path(shutil.copy(flock, folder)).chmod(0o644)

        def run(threads, **options):
            arguments = f"skein run flock.lua --ticks=3 --set=birds=50000 --threads={threads} --json".split()
            return subprocess.run(arguments, executable=f"/proc/self/fd/{program.fileno()}",
                                  pass_fds=[program.fileno()], cwd=folder, capture_output=True, text=True, timeout=120,
                                  **options)
        yield run


@pytest.fixture(scope="module")
def expected(run_flock):
    return hash_of(run_flock(1))


def test_there_is_no_warning_where_there_is_room(run_flock, expected):
    done = run_flock(16)
    assert hash_of(done) == expected
    assert done.stderr == ""


@pytest.mark.parametrize("which, most", [(resource.RLIMIT_AS, 1_000_000 << 10), (resource.RLIMIT_DATA, 300 << 20)])
def test_little_memory_means_fewer_threads(run_flock, expected, which, most):
    done = run_flock(64, preexec_fn=limited(which, most))
    assert hash_of(done) == expected
    assert "of 64 threads" in done.stderr


@pytest.mark.skipif(os.getuid() != 0, reason="the limit counts all of a user's threads, so it needs a user of its own")
@pytest.mark.parametrize("most", [5, 24])
def test_a_limit_on_threads_means_fewer_threads(run_flock, expected, most):
    done = run_flock(64, user=UNUSED_USER, preexec_fn=limited(resource.RLIMIT_NPROC, most))
    assert hash_of(done) == expected
    assert "of 64 threads" in done.stderr


def test_a_process_that_can_start_no_thread_says_so(run_flock):
    done = run_flock(64, user=UNUSED_USER if os.getuid() == 0 else None, preexec_fn=limited(resource.RLIMIT_NPROC, 1))
    assert done.returncode == 1
    assert "cannot start" in done.stderr and "ulimit" in done.stderr
