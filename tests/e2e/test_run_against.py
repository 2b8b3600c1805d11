"""profgate run --against."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from recording import SOURCE, files_in, script
from repository import commit, git
from support import profgate, refusal

pytestmark = pytest.mark.measuring

BUILD = "gcc -O1 --coverage app.c -o app"
DEFAULT_RULES = "version: 1\n"
SLOWER = SOURCE.replace("i < n + n * EXTRA / 100", "i < 2 * n")


@pytest.fixture(autouse=True)
def first_commit(in_scratch_folder, tmp_path, monkeypatch):
    """A repository on the branch `work`, whose temporary files must be gone at the end."""
    (tmp_path / "tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    git("init", "--initial-branch=main", "my project")
    monkeypatch.chdir("my project")
    first = commit({"app.c": SOURCE, ".profgate.yml": DEFAULT_RULES, ".gitignore": "app\n*.gcno\n"})
    git("switch", "--create", "work")
    commit({"README": "A change that costs nothing.\n"})
    yield first
    assert os.listdir(tmp_path / "tmp") == []


def against(*command, ref="main", build=BUILD, options=()):
    return [
        "run",
        f"--against={ref}",
        "--build",
        build,
        "--format",
        "json",
        *options,
        "--",
        *(command or ["./app"]),
    ]


def verdict(*command, status=0, **more):
    return json.loads(profgate(*against(*command, **more), status=status).stdout)


def test_uncommitted_changes_are_the_candidate_and_git_is_untouched(first_commit):
    Path("app.c").write_text(SLOWER)
    Path("notes.c").write_text("int untracked;\n")
    before = files_in(".git")
    result = verdict(status=1)
    assert (result["findings"][0]["function"], result["findings"][0]["file"]) == ("churn", "app.c")
    assert result["workloads"][0]["base"]["commit"] == first_commit
    assert (files_in(".git"), Path("app.c").read_text()) == (before, SLOWER)


def test_the_baseline_is_the_merge_base_unless_it_is_exact(first_commit):
    git("switch", "main")
    faster = commit({"app.c": SOURCE.replace("1000", "500")})
    git("switch", "work")
    assert verdict()["workloads"][0]["base"]["commit"] == first_commit
    assert verdict(options=["--exact-base"], status=1)["workloads"][0]["base"]["commit"] == faster


def test_a_shallow_clone_needs_the_exact_base(monkeypatch):
    commit({"app.c": SLOWER})
    git("clone", "--depth=1", "--no-single-branch", Path.cwd().as_uri(), "../shallow")
    monkeypatch.chdir("../shallow")
    assert "--exact-base" in refusal(*against(ref="origin/main"))
    verdict(ref="origin/main", options=["--exact-base"], build=f"git log && {BUILD}", status=1)


def test_works_from_a_subfolder_of_a_linked_worktree_with_tags(monkeypatch):
    commit({"sub/app.c": SOURCE})
    git("tag", "--annotate", "v1", "--message", "v1")
    git("worktree", "add", "../linked")
    monkeypatch.chdir("../linked/sub")
    Path("app.c").write_text(SLOWER)
    result = verdict(ref="v1", build=f"git describe && git diff --stat && {BUILD}", status=1)
    assert result["findings"][0]["file"] == "sub/app.c"


def test_the_baseline_gets_its_own_version_of_a_submodule():
    git("init", "../library")
    commit({"app.c": SOURCE}, cwd="../library")
    git("submodule", "add", str(Path("../library").resolve()), "library")
    base = commit({})
    commit({"app.c": SLOWER}, cwd="library")
    before = files_in(".git")
    result = verdict(ref=base, build="gcc --coverage library/app.c -o app", status=1)
    assert (result["findings"][0]["file"], files_in(".git")) == ("library/app.c", before)


@pytest.mark.parametrize("tracked", [True, False])
def test_the_diff_names_the_edited_function(tracked):
    main = '#include "churn.h"\nint main(void) {\n  churn(rounds());\n}\n'
    library = SOURCE.split("int main")[0] + '#include "rounds.h"\n'
    rounds = "static long rounds(void) {\n  return 1000;\n}\n"
    commit({"app.c": main, "churn.h": library, "rounds.h": rounds})
    if not tracked:
        Path("churn.h").write_text(library.replace("rounds.h", "more.h"))
    Path("rounds.h" if tracked else "more.h").write_text(rounds.replace("1000", "3000"))
    result = verdict(ref="HEAD", build="gcc --coverage -pg app.c -o app", status=1)
    assert result["findings"][0]["suspect"]["function"] == "rounds"


def test_absolute_paths_follow_each_side_and_untracked_input_is_shared():
    Path("app.c").write_text(SLOWER)
    Path("input.txt").write_text("500")
    here = Path.cwd()
    command = ["sh", "-c", f'"{here}/app" $(cat "$0")', here / "input.txt"]
    verdict(*command, build=f"cd '{here}' && {BUILD}", status=1)


@pytest.mark.parametrize("flags", ["--coverage", "-pg", ""])
def test_a_script_that_runs_the_candidate_on_both_sides_is_refused(flags):
    if not flags and not shutil.which("valgrind"):
        pytest.skip("valgrind is not installed")
    script("bench", f"exec '{Path.cwd()}/app'")
    commit({})
    Path("app.c").write_text(SLOWER)
    message = refusal(*against("./bench", ref="HEAD", build=f"gcc {flags} app.c -o app"))
    assert "outside its own checkout" in message


def test_one_build_folder_for_both_sides_is_refused(tmp_path):
    message = refusal(*against(tmp_path / "app", build=f"gcc --coverage app.c -o {tmp_path}/app"))
    assert "outside its own checkout" in message


@pytest.mark.parametrize("line", ["cat input.txt && ./app", "cat input.txt; ./app", "cat input.* && ./app"])
def test_untracked_input_gets_a_clear_message(line):
    Path("input.txt").write_text("500")
    assert "lacks `input.txt`" in refusal(*against("sh", "-c", line))


def test_a_failed_build_says_which_and_why():
    Path("new.h").touch()
    message = refusal(*against(build="cat new.h"))
    assert "the build of the baseline" in message and "new.h: No such file" in message
    assert "the build of the candidate" in refusal(*against(build="false"))


def test_an_interrupted_build_is_cleaned_up():
    # The build's parent is its tracer, whose parent is the launcher, whose parent is profgate.
    parent = "parent() { cut -d' ' -f4 /proc/$1/stat; }"
    stop = parent + "; test -e untracked || { kill $(parent $(parent $PPID)); sleep 600; }"
    Path("untracked").touch()
    assert "interrupted" in refusal(*against(build=stop))


@pytest.mark.parametrize(
    "ref", ["nowhere", "--output=owned", "$(touch owned)", "main:app.c", "^main", "main..work"]
)
def test_a_bad_ref_stays_data(ref):
    assert "names no commit" in refusal(*against(ref=ref))
    assert not Path("owned").exists()


def test_needs_a_repository():
    shutil.rmtree(".git")
    assert "no repository" in refusal(*against(), env={"GIT_CEILING_DIRECTORIES": str(Path.cwd().parent)})


def test_a_clean_tree_against_its_own_commit_is_refused():
    Path("output.log").touch()
    assert "same commit as HEAD" in refusal(*against(ref="work"))


LOOSE = "total: none\ntotal_time: none\nelapsed_time: none\nfunctions: none\n"


@pytest.mark.parametrize("rules", [".profgate.yml", "ci/named.yml", "extended.yml"])
def test_the_baselines_rules_gate(rules):
    base = commit(
        {
            ".profgate.yml": "extends: extended.yml\n",
            "extended.yml": DEFAULT_RULES,
            "ci/named.yml": DEFAULT_RULES,
        }
    )
    commit({"app.c": SLOWER, rules: LOOSE})
    result = verdict(ref=base, options=["--rules", rules] if "/" in rules else [], status=1)
    assert "Not counted until merged" in result["rule_changes"][0]


def test_rules_from_outside_the_repository_apply_as_they_are(tmp_path):
    commit({"app.c": SLOWER})
    (tmp_path / "own.yml").write_text(LOOSE)
    verdict(options=["--rules", tmp_path / "own.yml", "--budget", "1s"])


@pytest.mark.parametrize("content", [None, "extends: gone.yml"])
def test_base_rules_that_cannot_be_read_are_refused(tmp_path, content):
    if content:
        (tmp_path / "base.yml").write_text(content)
    assert "rules cannot be read" in refusal(*against(options=["--base-rules", tmp_path / "base.yml"]))


def snapshot(name):
    subprocess.run(BUILD, shell=True, check=True)
    profgate("record", "--output", f"../{name}", "--runs", 1, "--", "./app")
    return f"../{name}"


def test_a_waiver_counts_until_it_is_merged_and_for_snapshots_from_before():
    older = snapshot("older")
    Path("app.c").write_text(SLOWER)
    slow = snapshot("slow")
    profgate("accept", older, slow, "--reason", "It checks twice")
    merged = commit({})
    assert "New waiver" in verdict(options=["--budget", "1s"])["rule_changes"][0]
    profgate("compare", older, slow, "--rules-from", merged)

    optimised = commit({"app.c": SOURCE})
    newer = snapshot("newer")
    latest = commit({"app.c": SLOWER})
    verdict(ref=optimised, status=1)
    for rules in [("--rules-from", optimised), ("--rules-from", latest), ("--base-rules", ".profgate.yml")]:
        profgate("compare", newer, slow, *rules, status=1)


def test_variables_that_point_into_the_working_tree_follow_each_side():
    Path("app.c").write_text(SLOWER)
    Path("tools").mkdir()
    script("tools/compile", 'gcc --coverage "$WORKSPACE/app.c" -o "$OUT"')
    here = Path.cwd()
    env = {"WORKSPACE": str(here), "OUT": f"{here}/app", "PATH": f"{here}/tools:{os.environ['PATH']}"}
    profgate(*against(build="compile"), env=env, status=1)


@pytest.mark.parametrize("flags", ["--coverage", "-g", "-s"])
@pytest.mark.parametrize("edited", ["app.c", "extra.h"])
def test_a_baseline_built_from_the_candidates_sources_is_refused(flags, edited):
    files = {"app.c": '#include "extra.h"\n' + SOURCE, "extra.h": "#define EXTRA 0\n"}
    base = commit({**files, "make.sh": f"gcc {flags} '{Path.cwd()}/app.c' -o app"})
    commit({edited: files[edited].replace("0", "9")})
    assert "built from the candidate's sources" in refusal(*against(ref=base, build="sh make.sh"))


@pytest.mark.skipif(not shutil.which("valgrind"), reason="valgrind is not installed")
def test_a_baseline_that_copies_the_candidates_program_is_refused():
    base = commit({"make.sh": f"test -e built || cp '{Path.cwd()}/built' app"})
    Path("app.c").write_text(SLOWER)
    subprocess.run("gcc -g app.c -o built && cp built app", shell=True, check=True)
    assert "built from the candidate's sources" in refusal(*against(ref=base, build="sh make.sh"))


# No rule lists extra.h or the Makefile.
PROJECT = {
    "extra.h": "#define EXTRA 0\n",
    "work.c": '#include "extra.h"\n' + SOURCE.split("int main")[0],
    "app.c": "void churn(long);\nconst char *built = __TIME__;\nint main(void) { churn(1000); }\n",
    "other.c": "int main(void) { return 0; }\n",
    ".gitignore": "app\nother\n*.gcno\n*.o\n*.so\n",
}
MAKEFILES = {
    "program": "app: app.c work.c\n\t$(CC) $(CFLAGS) $^ -o $@\n",
    "object": "app: app.o work.o\n\t$(CC) $(CFLAGS) $^ -o $@\n",
    "library": "app: app.c work.so\n\t$(CC) $(CFLAGS) app.c ./work.so -o $@\n"
    "work.so: work.c\n\t$(CC) $(CFLAGS) -shared -fPIC $^ -o $@\n",
}


def built_before_an_edit(kind, flags, edits):
    files = {**PROJECT, "Makefile": f"CFLAGS = -O1 {flags}\nall: app other\n{MAKEFILES[kind]}"}
    base = commit(files)
    subprocess.run(["make"], check=True, capture_output=True)
    commit({name: files.get(name, "").replace(*change) for name, change in edits.items()})
    return against(ref=base, build="make", options=["--budget", "1s"])


@pytest.mark.parametrize(
    ("kind", "flags", "edits", "stale"),
    [
        ("program", "--coverage", {"extra.h": ("0", "50")}, "`app` is older than `extra.h`"),
        ("program", "", {"Makefile": ("-O1", "-O0")}, "`app` is older than `Makefile`"),
        ("object", "-g", {"extra.h": ("0", "50"), "app.c": ("1000", "1001")}, "`work.o` is older"),
        ("library", "--coverage", {"extra.h": ("0", "50"), "app.c": ("1000", "1001")}, "`work.so` is older"),
    ],
)
def test_a_candidate_that_was_not_rebuilt_is_refused(kind, flags, edits, stale):
    message = refusal(*built_before_an_edit(kind, flags, edits))
    assert "was not rebuilt" in message and stale in message


@pytest.mark.parametrize("edits", [{"README": ("", "More.")}, {"other.c": ("0", "1")}])
def test_an_edit_that_does_not_feed_the_program_needs_no_rebuild(edits):
    assert "rebuilt" not in profgate(*built_before_an_edit("object", "--coverage", edits)).stdout


def test_the_baseline_gets_a_submodule_that_has_moved():
    git("init", "../library")
    commit({"app.c": SOURCE}, cwd="../library")
    git("submodule", "add", str(Path("../library").resolve()), "lib")
    base = commit({})
    git("mv", "lib", "lib2")
    verdict(ref=base, build="gcc --coverage lib*/app.c -o app", options=["--budget", "1s"])
