"""run --against builds a baseline once, and never reuses a build that a fresh one would differ from."""

import os
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
from recording import script, wait_until
from repository import commit, extra, git, work
from support import BINARY, profgate

pytestmark = pytest.mark.measuring


@pytest.fixture
def run(counted_project):
    """Runs the gate, and tells whether the baseline was built."""
    Path("work.c").write_text(work() + "// The same work.\n")

    def gate(*options, build="make -B", status=0, **env):
        done = profgate(
            *("run", "--against", "HEAD", "--build", build, "--budget", "0.1s", *options, "--", "./app"),
            status=status,
            env=env,
        )
        was_built = counted_project.compiled().count("main.c") == 2
        assert was_built == ("reusing the build" not in done.stderr)
        gate.notes = done.stderr
        return was_built

    return gate


def entries():
    return sorted(Path(os.environ["PROFGATE_CACHE"]).glob("baseline-*"))


def test_a_baseline_is_built_once_and_still_gates(run):
    assert run(GITHUB_RUN_ID="1")
    Path("work.c").write_text(work(2000))
    assert not run(status=1, GITHUB_RUN_ID="2")
    assert run("--no-cache", status=1)


def test_another_commit_command_or_variable_is_another_build(run):
    run()
    # Each of these changes both sides alike, so a stale baseline would fail the gate.
    assert run(MORE="-DEXTRA=500")
    assert run(build="make -B MORE=-DEXTRA=700")
    assert not run()
    commit({"extra.h": extra(900)})
    Path("work.c").write_text(work())
    assert run()


def test_a_variable_of_the_ci_job_counts_if_the_build_names_it(run, tmp_path):
    build = str(script(tmp_path / "build", "make -B MORE=-DEXTRA=${CI_ROUNDS:-0}"))
    run(build=build)
    assert run(build=build, CI_ROUNDS="500")


def test_files_outside_the_checkout_count(run, tmp_path, monkeypatch):
    for folder in ["bin", "include"]:
        (tmp_path / folder).mkdir()
    header = tmp_path / "include/library.h"
    header.write_text(extra(100))
    monkeypatch.setenv("MORE", f"-include {header}")
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    run()
    os.utime(header)
    assert not run()

    times = header.stat()
    header.write_text(extra(900))
    os.utime(header, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert run()

    script(tmp_path / "bin/gcc", f'exec {shutil.which("gcc")} -DEXTRA=5000 "$@"')
    assert run()


def test_a_new_tag_counts_if_the_build_asks_git(run):
    build = "make -B MORE=-DEXTRA=$(git tag | wc -l)000"
    run(build=build)
    git("tag", "v1")
    assert run(build=build)


def test_a_build_that_talks_to_a_server_is_not_kept(run):
    with socket.create_server(("127.0.0.1", 0)) as server:
        run(build=f"bash -c ': </dev/tcp/127.0.0.1/{server.getsockname()[1]}' && make -B")
    assert "uses the network" in run.notes and entries() == []


def test_a_build_that_needs_ptrace_itself_works(counted_project):
    Path("work.c").write_text(work(2000))
    build = "echo 'int main(void) {}' | gcc -fsanitize=leak -xc - -o checked && ./checked && make"
    done = profgate("run", "--against=HEAD", "--build", build, "--budget=0.1s", "--", "./app", status=1)
    assert "not kept" in done.stderr


@pytest.mark.parametrize("extension", ["tar", "inputs"])
def test_a_damaged_entry_is_built_again(run, extension):
    run()
    (file,) = (entry for entry in entries() if entry.suffix == f".{extension}")
    file.write_bytes(file.read_bytes()[:-2000])
    assert run()


def test_the_cache_is_bounded_and_holds_the_latest(run):
    cache = Path(os.environ["PROFGATE_CACHE"])
    cache.mkdir(parents=True)
    (cache / "notes.txt").write_text("Not profgate's.")

    def padded(kilobytes):
        return run("--cache-size=1", build=f"truncate -s {kilobytes}000 padding && make -B")

    assert [padded(size) for size in [300, 301, 300, 302, 300, 2000]] == [
        True,
        True,
        False,
        True,
        False,
        True,
    ]
    assert "larger than --cache-size" in run.notes
    assert len(entries()) == 4 and sum(entry.stat().st_size for entry in entries()) <= 1_000_000
    assert (cache / "notes.txt").exists()


def test_a_cache_that_cannot_be_written_is_no_error(run):
    assert run("--cache", "Makefile/cache")
    assert "not kept" in run.notes


def test_a_candidate_that_was_not_rebuilt_is_refused_against_a_kept_baseline(run):
    run()
    Path("extra.h").write_text(extra(500))
    Path("work.c").write_text(work())
    os.utime("work.c", (0, 0))
    arguments = ["run", "--against=HEAD", "--build=make", "--budget=0.1s", "--", "./app"]
    messages = [profgate(*arguments, status=2).stderr for _ in range(2)]
    assert all("was not rebuilt" in message for message in messages)


def test_a_run_that_is_killed_outright_leaves_nothing_and_keeps_nothing(run, counted_project, tmp_path):
    build = f"make -B; test ! -e .git/objects/info/alternates || {{ touch {tmp_path}/busy; sleep 60; }}"
    running = subprocess.Popen([BINARY, "run", "--against=HEAD", "--build", build, "--", "./app"])
    wait_until((tmp_path / "busy").exists)
    running.kill()
    running.wait()
    wait_until(lambda: not list(counted_project.temporary.iterdir()))
    assert entries() == []
