"""The action's comment script against the mock API."""

import time

import pytest
from github.mock import API, JOB_USER, Fault, Reply

pytest_plugins = ["github.fixtures"]

MARKER = "<!-- profgate:default -->"
PERSON = {"login": "reviewer", "type": "User"}
OTHER_BOT = {"login": "other[bot]", "type": "Bot"}


@pytest.fixture
def comment(steps, github):
    url = github.serve()

    def post(text="report", event=None, **variables):
        (steps.state / "summary.md").write_text(text + "\n")
        defaults = {"GITHUB_API_URL": f"{url}/api", "GATE_CREATE": "true", "GATE_IS_JOB_TOKEN": "true"}
        done = steps.run("comment", event or {"pull_request": {"number": 7}}, **defaults | variables)
        assert done.status == 0, done.log
        return done.log

    return post


def bodies(github):
    return [comment["body"].split("\n")[0] for comment in github.comments]


def test_each_gate_keeps_one_comment(comment, github):
    for text, name in [("a1", "a"), ("b1", "a --> b"), ("a2", "a"), ("b2", "a --> b")]:
        comment(text, GATE_NAME=name)
    assert bodies(github) == ["a2", "b2"]
    assert github.comments[1]["body"].endswith("\n<!-- profgate:a%20--%3E%20b -->")


def test_a_clean_result_only_updates(comment, github):
    comment("green", GATE_CREATE="false")
    assert bodies(github) == []
    comment("red")
    comment("green", GATE_CREATE="false")
    assert bodies(github) == ["green"]


def test_the_comment_is_found_on_a_later_page(comment, github):
    for _ in range(230):
        github.add_comment("chat", PERSON)
    github.add_comment(f"old\n{MARKER}")
    comment("new")
    assert bodies(github)[230:] == ["new"]


@pytest.mark.parametrize(
    ("body", "user"),
    [(f"x\n{MARKER}", PERSON), (f"x\n{MARKER}", OTHER_BOT), (f"x\n{MARKER}\n<!-- profgate:b -->", JOB_USER)],
)
def test_a_comment_that_only_holds_the_marker_is_left_alone(comment, github, body, user):
    github.add_comment(body, user)
    comment("ours")
    assert bodies(github) == ["x", "ours"]


@pytest.mark.parametrize("user", [{"login": "ci-account", "type": "User"}, OTHER_BOT])
def test_another_token_finds_its_own_comment(comment, github, user):
    github.add_comment(f"x\n{MARKER}", PERSON)
    github.user = user
    comment("first", GATE_IS_JOB_TOKEN="false")
    comment("second", GATE_IS_JOB_TOKEN="false")
    assert bodies(github) == ["x", "second"]


def test_a_read_only_token_is_not_retried(comment, github, steps):
    github.read_only = True
    assert "pull-requests: write" in comment()
    assert (github.count("POST"), steps.waits()) == (1, [])


def test_a_rejected_body_is_not_retried(comment, github):
    assert "too long" in comment("x" * 70000)
    assert github.count("POST") == 1


@pytest.mark.parametrize("method", ["GET", "POST"])
@pytest.mark.parametrize(
    ("replies", "waits"),
    [
        ([Reply(403, headers={"Retry-After": 7})], [7]),
        ([Reply(429), Reply(403, {"message": "You have exceeded a secondary rate limit"})], [60, 120]),
        ([Reply(502), Reply(503)], [1, 2]),
        ([None], [1]),
    ],
)
def test_waits_as_told_and_tries_again(comment, github, steps, method, replies, waits):
    github.faults = [Fault(method, reply) for reply in replies]
    comment()
    assert (bodies(github), steps.waits()) == (["report"], waits)


@pytest.mark.parametrize(("seconds", "posted"), [(150, True), (3000, False)])
def test_waits_for_a_spent_limit_only_if_it_resets_soon(comment, github, steps, seconds, posted):
    headers = {"x-ratelimit-remaining": 0, "x-ratelimit-reset": int(time.time()) + seconds}
    github.faults = [Fault("GET", Reply(403, headers=headers))]
    assert ("::warning" not in comment()) == posted
    assert len(github.comments) == len(steps.waits()) == posted
    assert all(1 < wait <= seconds + 1 for wait in steps.waits())


@pytest.mark.parametrize("reply", [Reply(502), None])
def test_a_create_that_went_through_is_not_repeated(comment, github, reply):
    github.faults = [Fault("POST", reply, applied=True)]
    comment()
    assert (bodies(github), github.count("POST")) == (["report"], 1)


def test_nothing_is_created_while_the_list_cannot_be_read(comment, github):
    github.faults = [Fault("GET", Reply(500)) for _ in range(9)]
    assert "::warning" in comment()
    assert (github.count("GET"), github.count("POST")) == (5, 0)


def test_redirects_are_followed_with_the_body(comment, github):
    moved = Reply(301, headers={"Location": f"{API}/issues/7/comments"})
    github.faults = [Fault("GET", moved), Fault("POST", moved)]
    comment()
    assert bodies(github) == ["report"]


def test_a_link_that_leaves_the_api_is_not_followed(comment, github):
    link = f'<{github.serve()}/elsewhere>; rel="next"'
    github.faults = [Fault("GET", Reply(200, [], {"Link": link}))]
    comment()
    assert ("GET", "/elsewhere") not in github.requests


@pytest.mark.parametrize(("sha", "numbers"), [("b" * 40, [9]), ("c" * 40, [])])
def test_the_companion_finds_the_pull_request_by_its_head(comment, github, sha, numbers):
    def pull(number, repository, sha):
        head = {"label": "fork:a&b", "sha": sha, "repo": {"full_name": repository}}
        return {"number": number, "head": head}

    github.pulls = [pull(7, "fork/app", "a" * 40), pull(8, "fork/x", "b" * 40), pull(9, "fork/app", "b" * 40)]
    run = {"event": "pull_request", "head_sha": sha, "head_branch": "a&b"}
    comment(event={"workflow_run": {**run, "head_repository": {"full_name": "fork/app"}}})
    assert [comment["number"] for comment in github.comments] == numbers


def test_a_push_has_nothing_to_comment_on(comment, github):
    comment(event={"before": "a" * 40})
    assert github.requests == []
