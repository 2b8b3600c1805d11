"""Which files of a folder are repeated runs, and which are the processes of one run."""

import shutil
from pathlib import Path

import pytest
from gcov_support import costs, raw, rows, shell, warned, write
from support import DATA, as_json

FORKS = """
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
volatile long sum;
__attribute__((noinline)) void work(void) { for (long i = 0; i < 100000; i++) sum ^= i; }
int main(void) {
  for (int i = 0; i < 2; i++) if (!fork()) { work(); exit(0); }
  work();
  while (wait(0) > 0) {}
}
"""


def process(path, function, cost):
    pid = path.rsplit(".", 1)[1]
    write(path, f"version: 1\npid: {pid}\ncmd: ./app\nevents: Ir\nfl=app.c\nfn={function}\n3 {cost}\n")


def family(folder, workers, first_pid=100):
    process(f"{folder}/callgrind.out.{first_pid}", "main", 7000)
    for worker in range(workers):
        process(f"{folder}/callgrind.out.{first_pid + 1 + worker}", "work", 6000)


def test_more_workers_are_more_cost():
    family("base", 2)
    family("new", 4)
    profile = raw("base")
    assert (profile["runs"], costs(profile, "Ir")) == (1, {"main": 7000, "work": 12000})
    assert warned(profile, "processes of 1 run")
    assert as_json("compare", "base", "new", status=1)["findings"][0]["function"] == "work"


def test_three_families_are_three_runs():
    for first_pid in (100, 200, 300):
        family("base", 2, first_pid)
    family("new", 2)
    assert raw("base")["runs"] == 3
    assert as_json("compare", "base", "new")["verdict"] == "pass"


@pytest.mark.skipif(not shutil.which("valgrind"), reason="needs valgrind")
@pytest.mark.parametrize("tool", ["callgrind", "cachegrind"])
def test_real_children_that_do_the_same_as_their_parent(tool):
    shell(f"gcc -O1 {write('app.c', FORKS)} -o app && mkdir out")
    shell(f"for run in 1 2; do valgrind --tool={tool} --{tool}-out-file=out/out.%p ./app; done")
    assert (len(list(Path("out").iterdir())), raw("out")["runs"]) == (6, 2)


def test_a_server_and_its_client_are_one_run():
    for run in (1, 2):
        write(f"out/server-{run}.folded", f"main;serve {500 + run}\nmain;log 3\n")
        write(f"out/client-{run}.folded", f"main;ask {200 + run}\nmain;log 4\n")
    assert raw("out")["runs"] == 2


def test_a_few_samples_in_other_functions_are_still_repeated_runs():
    write("out/1.folded", "main;a 3\nmain;b 1\n")
    write("out/2.folded", "main;c 2\nmain;d 2\n")
    assert raw("out")["runs"] == 2


def test_tracefiles_of_different_programs_are_one_run():
    for name in ("parse", "print"):
        write(f"out/{name}.info", f"SF:{name}.c\nFN:1,{name}\nFNDA:1,{name}\nDA:2,50\nend_of_record\n")
    assert raw("out")["runs"] == 1


def test_a_gmon_file_and_its_forked_child_are_one_run():
    profile = raw(DATA / "gmon/forks")
    assert (profile["runs"], rows(profile)["setup"]["calls"]) == (1, 100)
