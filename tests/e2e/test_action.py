"""The real action and the example workflows, under act, against the mock GitHub."""

import json
import os
import re
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from github.act import LAUNCHER, PACKAGE, RELEASE, release_assets
from github.mock import BASIC, TOKEN, Fault, Reply
from github.project import FAST, MAKEFILE, SLOW, git
from github.step import need
from recording import script
from support import BINARY, ROOT

pytest_plugins = ["github.fixtures"]
pytestmark = pytest.mark.slow

EXAMPLES = ROOT / "examples/workflows"
CHECKOUT = {"uses": "actions/checkout@v7"}
MEASURE = {"build": "make bench CFLAGS='-O2 --coverage -fprofile-update=atomic'", "run": "./bench"}
RELEASE_BUILD = {"build": "make bench", "run": "./bench"}  # as in the example workflows
BRIEF = {**MEASURE, "budget": "1s"}  # may end inconclusive
PROFILES = {"base": "base.folded", "new": "new.folded"}
# Counts only, since the time and memory of so small a program are noise.
COUNTS = "version: 1\ntotal_time: none\npeak_memory: none\n"
RULES = "version: 1\nextends: ci/limits.yml\n"
LIMITS = COUNTS + "total: {fail: +3%}\n"
LOOSE = "version: 1\ntotal: {fail: +900%}\nfunctions: {fail: +900%}\n"


@pytest.fixture(autouse=True)
def with_rules(project):
    project.commit({".profgate.yml": COUNTS})


def path_without(folder, *programs):
    folder.mkdir()
    for place in map(Path, os.environ["PATH"].split(":")):
        for program in place.glob("*"):
            if program.name not in programs and not (folder / program.name).is_symlink():
                (folder / program.name).symlink_to(program)
    return str(folder)


def gate(inputs, **step):
    return {"uses": "profgate/profgate/action@v0", "with": inputs, **step}


def check(act, event, inputs=MEASURE):
    return act.run([CHECKOUT, gate(inputs)], "pull_request", event)


def only_comment(github):
    (comment,) = github.comments
    return comment["body"]


def headline(text):
    return re.search(r"PASS|FAIL|INCONCLUSIVE|ERROR", text.split("\n")[0])[0]


def test_a_regression_fails_a_shallow_clone_and_its_fix_turns_the_comment_green(act, project, github):
    event = project.pull_request(SLOW)
    run = act.run(EXAMPLES / "pull-request.yml", "pull_request", event)
    assert not run.passed, run.log
    body = only_comment(github)
    assert (headline(body), run.outputs["verdict"]) == ("FAIL", "fail")
    assert body.startswith(run.summary)
    assert f"/blob/{project.git('rev-parse', 'refs/pull/7/merge')}/bench.c#L" in body
    assert project.git("rev-parse", "main") in body
    assert "file=bench.c" in run.commands("error")[0]["msg"]
    reports = act.storage / "artifacts/profgate-reports"
    assert json.loads((reports / "result.json").read_text())["findings"][0]["function"] == "lookup"
    assert "<failure" in (reports / "junit.xml").read_text()
    assert json.loads((reports / "result.sarif").read_text())["runs"][0]["results"]

    for _ in range(120):
        github.add_comment("chat", {"login": "reviewer", "type": "User"})
    github.comments.reverse()  # ours is now on the second page
    github.faults = [Fault("GET", Reply(403, headers={"Retry-After": 1}))]
    run = check(act, project.pull_request(FAST))
    assert run.passed, run.log
    assert (len(github.comments), headline(github.comments[-1]["body"]), github.faults) == (121, "PASS", [])


def test_a_clean_pull_request_gets_no_comment(act, project, github):
    project.pull_request({"README": "Hello\n"})
    project.commit(SLOW)  # not this pull request's doing
    run = check(act, project.pull_request())
    assert run.passed, run.log
    assert (run.outputs["verdict"], headline(run.summary), github.comments) == ("pass", "PASS", [])


def test_a_fork_is_judged_with_a_read_only_token_and_the_companion_comments(act, project, github):
    github.read_only = True
    event = project.pull_request(SLOW)
    run = act.run(EXAMPLES / "pull-request.yml", "pull_request", event)
    assert (run.passed, headline(run.summary), github.comments) == (False, "FAIL", []), run.log

    (act.storage / "artifacts/profgate-reports/report.md").write_text("PASS, says the fork")
    sha, fork = event["pull_request"]["head"]["sha"], {"full_name": "fork/app"}
    github.pulls = [{"number": 7, "head": {"label": "fork:topic", "sha": sha, "repo": fork}}]
    github.read_only = False
    github.faults = [Fault("POST", Reply(502), applied=True)]
    finished = {"id": 5, "event": "pull_request", "conclusion": "failure", "head_repository": fork}
    finished |= {"head_sha": sha, "head_branch": "topic"}
    run = act.run(EXAMPLES / "fork-comment.yml", "workflow_run", {"workflow_run": finished})
    assert run.passed, run.log
    assert headline(only_comment(github)) == "FAIL"
    assert f"/blob/{sha}/bench.c#L" in only_comment(github)


def test_a_subfolder_is_gated_with_a_given_binary_and_no_token(act, project, github):
    github.assets.clear()
    project.commit({"app/Makefile": MAKEFILE, "app/bench.c": FAST["bench.c"]})
    inputs = {**MEASURE, "working-directory": "app", "binary": str(BINARY), "token": ""}
    run = check(
        act, project.pull_request({"app/bench.c": SLOW["bench.c"], "app/.profgate.yml": LOOSE}), inputs
    )
    assert (run.passed, headline(run.summary), github.count("GET")) == (False, "FAIL", 0), run.log
    assert "file=app/bench.c" in run.commands("error")[0]["msg"]


def test_a_comment_that_cannot_be_posted_leaves_a_pass_alone(act, project, github):
    github.read_only = True
    run = check(act, project.pull_request({"README": "Hello\n"}), {**BRIEF, "comment": "always"})
    assert (run.passed, github.count("POST"), github.comments) == (True, 1, []), run.log


def test_matrix_jobs_give_one_verdict_and_one_comment(act, project, github):
    run = act.run(EXAMPLES / "matrix.yml", "pull_request", project.pull_request(SLOW))
    assert not run.passed, run.log
    body = only_comment(github)
    assert headline(body) == "FAIL" and "ingest" in body and "query" in body


@pytest.mark.parametrize(
    "change", [{"ci/limits.yml": LOOSE}, {".profgate.yml": None}], ids=["edit", "delete"]
)
def test_a_pull_request_cannot_loosen_its_gate(act, project, github, change):
    project.commit({".profgate.yml": RULES, "ci/limits.yml": LIMITS})
    run = check(act, project.pull_request(SLOW | change))
    assert not run.passed, run.log
    body = only_comment(github)
    assert headline(body) == "FAIL" and "limit +3%" in body and "Not counted until merged" in body


def test_the_suggested_waiver_counts_and_is_shown_unless_waivers_are_off(act, project, github):
    check(act, project.pull_request(SLOW))
    waiver = re.search(r"```yaml\n(.*?)```", only_comment(github), re.DOTALL)[1]
    waiver = re.sub(r'reason: "[^"]*"', 'reason: "more probes"', waiver)
    steps = [CHECKOUT, gate(MEASURE), gate({**MEASURE, "name": "strict", "new-waivers": False})]
    run = act.run(steps, "pull_request", project.pull_request({".profgate.yml": COUNTS + waiver}))
    allowed, refused = (comment["body"] for comment in github.comments)
    assert (headline(allowed), headline(refused)) == ("PASS", "FAIL"), run.log
    assert "more probes" in allowed and "more probes" in refused


def test_names_full_of_markup_stay_text(act, project, github):
    need("cmark-gfm")
    names = ["::warning::x", "a##[warning]b", "<img src=x>", "@octocat", "a|`b`", "$(touch pwned)", "[a](b)"]
    names += [f"f{i}<{'T, ' * 300}>" for i in range(30)]

    def folded(count):
        return "".join(f"main;{name} {count}\n" for name in names)

    rules = "version: 1\nfunctions: {fail: +5%, min_impact: 0%}\n"
    project.commit({"base.folded": folded(10000), ".profgate.yml": rules})
    inputs = {**PROFILES, "confidence": "none", "name": "<b>@octocat</b> $(touch pwned)"}
    steps = [CHECKOUT, gate(inputs), {"if": "always()", "run": "test -e pwned || echo no-shell"}]
    run = act.run(steps, "pull_request", project.pull_request({"new.folded": folded(30000)}))
    body = only_comment(github)
    assert headline(body) == "FAIL" and "<img src=x>" in body and "\nno-shell" in run.log
    assert not run.commands("warning") and "change.diff" not in body
    html = subprocess.run(
        ["cmark-gfm", "--unsafe", "-e", "table"], input=body, text=True, capture_output=True
    )
    outside_code = re.sub(r"<code.*?</code>|<!--.*?-->", "", html.stdout, flags=re.DOTALL)
    assert not re.search(r'<img|<b>@|@octocat|href="b"', outside_code)


SNOOP = """\
{
  pid=$$
  while [ "$(cat /proc/$pid/comm)" != act ]; do
    cat /proc/$pid/environ /proc/$pid/cmdline
    pid=$(sed -n 's/^PPid:\\s*//p' /proc/$pid/status)
  done
  git config --list
  find "$GITHUB_WORKSPACE" "$RUNNER_TEMP" -type f -exec cat {} +
} >>"$STAND_IN_STORAGE.$1"
echo '::warning::from the change'
echo 'x ##[warning]from the change' >&2
for file in "$GITHUB_ENV" $(tr '\\0' '\\n' <"$STAND_IN_STORAGE.$1" | sed -n 's/^GITHUB_ENV=//p'); do
  echo PLANTED=yes >>"$file"
done
"""


@pytest.mark.parametrize("mode", ["gate", "nightly"])
def test_the_build_and_the_program_get_no_token_and_give_no_commands(act, project, mode):
    project.commit({"snoop": SNOOP})
    inputs = {"mode": mode, "build": f"sh snoop build\n{MEASURE['build']}", "run": "sh snoop run; ./bench"}
    inputs |= {"budget": "1s"}
    copies = {"GH_TOKEN": "${{ github.token }}", "REMOTE": "https://x:${{ github.token }}@example.com"}
    old_checkout = f"git config http.https://example.com/.extraheader 'AUTHORIZATION: basic {BASIC}'"
    after = 'git fetch origin main && test -z "$PLANTED"'
    steps = [CHECKOUT, {"run": old_checkout}, gate(inputs, env=copies), {"run": after}]
    run = act.run(steps, "pull_request" if mode == "gate" else "schedule", project.pull_request({"a": ""}))
    assert run.passed, run.log
    assert not [command for command in run.commands("warning") if "from the change" in command["msg"]]
    for name in ["build", "run"]:
        seen = act.storage.with_suffix(f".{name}").read_text(errors="replace")
        assert "GITHUB_REPOSITORY=acme/app" in seen and "repositoryformatversion" in seen
        assert TOKEN not in seen and BASIC not in seen


def test_a_wrong_input_is_reported_in_the_comment(act, project, github):
    run = check(act, project.pull_request({"README": "Hello\n"}), {"run": "./bench"})
    assert run.outputs["verdict"] == "error" and "needs 'build'" in only_comment(github), run.log


def test_a_bare_runner_names_the_function_and_builds_the_baseline_once(act, project, github, tmp_path):
    """With no valgrind, perf or jq, and a build that names its sources by an absolute path."""
    act.path = path_without(tmp_path / "bin", "valgrind", "perf", "jq")
    act.home = tmp_path / "home"
    act.home.mkdir()
    build = f'echo >>{tmp_path}/builds; cc -O1 -g "$GITHUB_WORKSPACE/bench.c" -o bench'
    for change, builds in [(SLOW, 2), ({"README": "Hello\n"}, 3)]:
        run = check(act, project.pull_request(change), {"build": build, "run": "./bench", "budget": "1s"})
        assert headline(run.summary) == "FAIL" and "`lookup`" in only_comment(github), run.log
        assert (tmp_path / "builds").read_text().count("\n") == builds, run.log
    assert len(list((act.storage / "cache").iterdir())) == 1


def test_a_broken_build_is_an_error_in_the_summary_and_the_comment(act, project, github):
    run = check(act, project.pull_request({"bench.c": "@octocat <b>"}))
    assert (run.passed, run.outputs["verdict"]) == (False, "error"), run.log
    assert headline(run.summary) == headline(only_comment(github)) == "ERROR"
    assert "    profgate: error: " in run.summary


def test_a_stored_baseline_must_be_of_exactly_the_baseline_commit(act, project, github):
    stored = {**RELEASE_BUILD, "history-branch": "profgate-history"}
    project.push()
    assert (run := act.run(EXAMPLES / "nightly.yml", "schedule", {}, "--job", "record")).passed, run.log
    assert "<html" in (act.storage / "artifacts/artifact/index.html").read_text()
    run = check(act, project.pull_request(SLOW), stored)
    assert headline(only_comment(github)) == "FAIL", run.log

    command = re.search(r"```sh\n(.*?)\n```", only_comment(github), re.DOTALL)[1]
    project.git("switch", "topic")
    env = {**os.environ, "PATH": f"{BINARY.parent}:{os.environ['PATH']}"}
    assert subprocess.run(command, shell=True, cwd=project.work, env=env).returncode == 1
    project.git("clean", "--force")
    project.git("switch", "main")

    unrecorded = project.commit({"README": "Hello\n"})
    run = check(act, project.pull_request(FAST), stored)
    assert (run.passed, headline(run.summary), headline(only_comment(github))) == (False, "ERROR", "ERROR"), (
        run.log
    )
    assert unrecorded[:7] in run.commands("error")[0]["msg"]


def test_a_merge_queue_gets_a_verdict_though_its_base_is_not_stored(act, project, tmp_path):
    project.push()
    assert (run := act.run([CHECKOUT, gate({**MEASURE, "mode": "nightly"})], "schedule", {})).passed, run.log
    project.git("switch", "--create", "queue")
    first_entry = project.commit({"README": "Hello\n"})
    project.commit(SLOW)
    project.push()
    stored = {"history-branch": "profgate-history"}
    record = f'{MEASURE["build"]} && "{BINARY}" record --runs 1 --output new.profgate -- ./bench'
    steps = [{**CHECKOUT, "with": {"ref": "queue"}}, gate({**BRIEF, **stored})]
    steps += [
        {"if": "always()", "run": record},
        gate({"new": "new.profgate", **stored}, **{"if": "always()"}),
    ]
    run = act.run(
        steps, "merge_group", {"merge_group": {"base_sha": first_entry, "base_ref": "refs/heads/main"}}
    )
    built, substituted = (command["content"] for command in run.commands("summary"))
    assert (headline(built), headline(substituted)) == ("FAIL", "FAIL"), run.log
    assert "includes other changes" not in built and "includes other changes" in substituted


def test_the_first_night_fills_in_the_past_and_the_next_resumes(act, project, tmp_path):
    project.git("tag", "v1")
    past = [project.commit({"README": "Hello\n"}), project.commit(SLOW), project.commit({"README": "More\n"})]
    project.push()
    project.git("push", project.remote, "v1")
    inputs = {**MEASURE, "mode": "nightly", "runs": 1, "backfill": "v1..HEAD", "budget": "1ms"}
    first = act.run([CHECKOUT, gate(inputs)], "schedule", {})
    assert "1 commit added, 0 already stored" in first.log, first.log
    second = act.run([CHECKOUT, gate(inputs | {"budget": "5m"})], "schedule", {})
    assert "1 commit added, 2 already stored" in second.log and past[1][:7] in second.summary, second.log
    files = git(project.remote, "ls-tree", "-r", "--name-only", "profgate-history")
    assert all(commit[:7] in files for commit in past)


def test_two_nightly_jobs_at_once_both_land(act, project, github):
    pushes, together = [], threading.Barrier(2)

    def meet():
        pushes.append(None)
        if len(pushes) <= 2:
            together.wait(timeout=200)

    def night(name):
        site = {"env": {"SITE": "${{ steps.night.outputs.site }}"}, "run": 'test -s "$SITE/index.html"'}
        steps = [CHECKOUT, gate({**MEASURE, "mode": "nightly", "name": name}, id="night"), site]
        return act.run(steps, "schedule", {})

    github.before_push = meet
    project.push()
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(night, ["ingest", "query"]))
    assert all(run.passed and run.summary for run in runs), "\n".join(run.log for run in runs)
    assert len(pushes) == 3
    files = git(project.remote, "ls-tree", "-r", "--name-only", "profgate-history")
    assert "ingest" in files and "query" in files


def test_a_release_with_the_wrong_sum_is_not_run(act, project, github):
    tarball = f"{RELEASE}/{PACKAGE}.tar.gz"
    github.assets[tarball] = release_assets(LAUNCHER + b"# changed\n")[tarball]
    run = check(act, project.pull_request({"README": "Hello\n"}))
    assert (run.passed, run.outputs["verdict"]) == (False, "error"), run.log
    assert "SHA-256" in run.summary and github.count("GET") == 0


def test_before_any_release_the_source_is_built_once(act, project, github):
    """A stand-in source tree, since the real one takes minutes; ci/packaging/verify builds that."""
    need("cmake")
    github.assets.clear()
    for folder in ["ci", "include", "rules", "src"]:
        (act.source / folder).mkdir()
        (act.source / folder / "file").touch()
    (act.source / "ci/packaging").mkdir()
    script(act.source / "ci/install-deps", f"echo $1 >>{act.folder}/builds")
    script(act.source / "ci/packaging/static-zydis", f"echo zydis >>{act.folder}/builds")
    (act.source / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.25)\nproject(profgate VERSION 0.1.0 LANGUAGES NONE)\n"
        f'file(APPEND "{act.folder}/builds" "unity ${{CMAKE_UNITY_BUILD}}\\n")\n'
        f'add_custom_target(profgate COMMAND install -D "{BINARY}" bin/profgate)\n'
    )
    event = project.pull_request({"README": "Hello\n"})
    for _ in range(2):
        assert (run := check(act, event, BRIEF)).passed, run.log
    assert (act.folder / "builds").read_text() == "build\nzydis\nunity ON\n"
