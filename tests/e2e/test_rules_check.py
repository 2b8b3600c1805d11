"""The rules language as users meet it: `rules check`, the search for the file, and the editors' schema."""

import json
from pathlib import Path

import jsonschema
import pytest
import yaml
from support import ROOT, profgate, refusal

SCHEMA = json.loads((ROOT / "rules/profgate.schema.json").read_text())
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)
WAIVER = "from: 1, up_to: 2, reason: r"

GOOD = [
    "",
    "# nothing yet\n",
    "---\nversion: 1\n...\n",
    '{"version": 1, "total": {"fail": "+3%"}}',
    "total: {fail: +0.5%}",
    "total: none\nfunctions: {fail: none, min_impact: none}",
    "total_time: {fail: +50 ms, max: 2s}\npeak_memory: {fail: +64MiB}",
    "rules:\naccept:\nignore:\npolicy:\nrenames:",
    "charge_to_caller: none\nignore: []",
    "rules: [{match: operator*, fail: none}, {match: f, metric: per_call, fail: +0.5}]",
    "rules: [{match: ['f(int, char*)', 'operator,', 'operator<', /a|b/], file: src/**, max: 10%}]",
    "total: &limits {warn: +1%}\ntotal_time: *limits",
    "accept:\n  - function: f(char*)\n    from: 109,457\n    up_to: 600000\n    reason: a, b\n",
    f"accept: [{{total: work, workload: w, expires: 2999-01-01, {WAIVER}}}]",
    "trend: {step: none, creep: {fail: +9%}, recent_runs: 3, since: v1.0}",
    "policy: {confidence: 99.9%, inconclusive: fail}",
]

# The text, then "line:column", then words of the message and of the hint.
BREAKS_THE_SCHEMA = [
    ("version: 1\ntotl: {fail: +2%}", "2:1", "unknown key 'totl'", "did you mean 'total'?"),
    ("total: {fial: +2%}", "1:9", "unknown key 'fial'", "'fail'"),
    ("version: 2\nfuture: x", "1:10", "unknown version", "later profgate"),
    ("- a", "1:1", "found a list", "like this"),
    ("total: +2%", "1:8", "expected keys and values for 'total'", "total: {warn"),
    ("total:\n  fail:\nhot: 9%", "2:3", "'fail' has no value", "remove it"),
    ("total: {fail: -2%}", "1:15", "cannot be '-2%'", "+5%"),
    ("total:\n  fail: 2,5%", "2:9", "cannot be '2,5%'", "point"),
    ("total: {fail:+2%}", "1:9", "unknown key", "space after the colon"),
    ("hot: 95", "1:6", "does not fit 'hot'", "5%"),
    ("hot: 120%", "1:6", "more than the whole", "100%"),
    ("hot:\u00a095%", "1:5", "no-break space", "plain spaces"),
    ("rules:\n  match: f", "2:3", "expected a list", "'- '"),
    ("rules:\n  - match: f", "2:5", "has no limit", "'fail'"),
    ("rules: [{fail: +1%}]", "1:9", "has no 'match'", "name a function"),
    ("rules: [{match: [], fail: +1%}]", "1:17", "no pattern", "glob"),
    ("rules: [{match: f, metric: cals, fail: +1%}]", "1:28", "cannot be 'cals'", "'calls'"),
    ("rules: [{match: f, max: +1%}]", "1:25", "not its growth", "'fail'"),
    ("rules: [{match: f(int, long), fail: +1%}]", "1:24", "unknown key 'long)'", "in quotes"),
    ("accept: [{function: f, from: 1, up_to: 2}]", "1:10", "has no 'reason'", "why"),
    (f"accept: [{{{WAIVER}}}]", "1:10", "has no 'function'", "total: work"),
    (f"accept: [{{total: work, function: f, {WAIVER}}}]", "1:24", "has no 'function'", "metric: total"),
    (f"accept: [{{expires: 1/6/2027, total: work, {WAIVER}}}]", "1:20", "not a date", "YYYY-MM-DD"),
    ("trend: {recent_runs: 0}", "1:22", "cannot be '0'", "from 1"),
    ("policy: {confidence: 0.99}", "1:22", "cannot be '0.99'", "99%"),
    ("policy: {inconclusive: explode}", "1:24", "cannot be", "ignore, warn, fail"),
]
BEYOND_THE_SCHEMA = [
    ("hot: 90%\nhot: 80%", "2:1", "repeated key 'hot'", "line 1"),
    ("total: {fail: +5ms}", "1:15", "does not fit 'total'", "+1000"),
    ("total: {fail: 0.05}", "1:15", "not a whole count", "+5%"),
    ("total: {max: 5%}", "1:14", "does not fit", "1000"),
    ("total_time: {fail: 5}", "1:20", "does not fit", "+50ms"),
    ("rules: [{match: f, metric: calls, fail: +5ms}]", "1:41", "does not fit calls", "+1000"),
    ("rules: [{match: f, event: time, max: 16}]", "1:38", "does not fit 'time'", "50ms"),
    ("ignore: ['/(a/']", "1:10", "bad regex", "RE2"),
    ('ignore: ["/\\d+/"]', "1:14", "not valid YAML", "single quotes"),
    ("ignore: a, b", "1:9", "one pattern", "list"),
    ("ignore: [f(int, long)]", "1:10", "not closed", "in quotes"),
    ("ignore: [*_test]", "1:10", "starts with '*'", "in quotes"),
    ("ignore:\n  - *\n", "2:6", "starts with '*'", "in quotes"),
    ("ignore: [!main]", "1:10", "starts with '!'", "negated"),
    ("ignore: [\u201ctest_*\u201d]", "1:10", "curly quote", "straight"),
    ('ignore: "test_*\nhot: 1%\n', "2:8", "inside quotes", "close"),
    (f"accept: [{{function: key_*, {WAIVER}}}]", "1:21", "is a pattern", "each function"),
    (f"accept: [{{expires: 2027-02-29, total: work, {WAIVER}}}]", "1:20", "not a date", "real day"),
    ("accept: [{total: work, from: 9, up_to: 2, reason: r}]", "1:40", "below 'from'", "highest"),
    ("total:\n\tfail: +2%", "2:1", "a tab", "spaces"),
    ("hot: 9\x000%", "1:7", "control character", "UTF-8"),
    ("hot: 90%\n---\nhot: 80%", "2:1", "second document", "one document"),
    ("hot: 90%\n<<<<<<< HEAD\n", "2:1", "merge conflict", "resolve"),
    ("```yaml\nhot: 90%\n```", "1:1", "code fence", "remove"),
    ("total:\n\u00a0\u00a0fail: +2%", "2:1", "no-break space", "plain spaces"),
    ("extends: strikt", "1:10", "no rules file", "'strict'"),
    ("extends: ./r.yml", "1:10", "a cycle", "preset"),
    ("ignore: &a [*a]", "1:13", "its own anchor", "write"),
    pytest.param("ignore: " + "[" * 50_000 + "]" * 50_000, "1:16", "nested more than", "brackets", id="deep"),
]


def schema_accepts(text):
    # Editors read YAML 1.2, where a date is text.
    return VALIDATOR.is_valid(json.loads(json.dumps(yaml.safe_load(text), default=str)))


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(text.encode())
    return name


def test_the_presets_fit_the_schema():
    jsonschema.Draft7Validator.check_schema(SCHEMA)
    for preset in ("default", "strict", "relaxed"):
        assert schema_accepts((ROOT / f"rules/{preset}.yml").read_text())
        assert profgate("rules", "check", preset).stdout.startswith(f"{preset}: valid")


@pytest.mark.parametrize("text", GOOD)
def test_good_rules_pass_the_parser_and_the_schema(text):
    profgate("rules", "check", write("r.yml", text))
    assert schema_accepts(text)


@pytest.mark.parametrize(("text", "place", "message", "hint"), BREAKS_THE_SCHEMA + BEYOND_THE_SCHEMA)
def test_a_mistake_gets_its_place_and_a_cure(text, place, message, hint):
    first, second = refusal("rules", "check", write("r.yml", text)).splitlines()
    assert f"r.yml:{place}: " in first
    assert message in first
    assert hint in second


@pytest.mark.parametrize("text", [case[0] for case in BREAKS_THE_SCHEMA])
def test_the_schema_flags_mistakes(text):
    assert not schema_accepts(text)


def test_an_alias_bomb_is_refused():
    levels = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 100)}]" for n in range(1, 6)]
    assert "aliases expand" in refusal("rules", "check", write("r.yml", "\n".join(["a0: &a0 x", *levels])))


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("utf-8", "\r"), ("cp1252", "\n")]
)
def test_rules_are_read_however_they_were_saved(encoding, newline):
    text = "# caf\u00e9\nrules:\n  - match: f\n    fail: +5%\n"
    Path("r.yml").write_bytes(text.replace("\n", newline).encode(encoding))
    assert "with 1 rule " in profgate("rules", "check", "r.yml").stdout


def test_extends_is_relative_to_the_file_and_appends():
    write("ci/base.yml", "rules: [{match: f, fail: +1%}]")
    write("app/r.yml", "extends: ../ci/base.yml\nrules: [{match: g, fail: +1%}]")
    assert "with 2 rules" in profgate("rules", "check", "app/r.yml").stdout
    write("ci/base.yml", "\nhot: warm")
    assert " ci/base.yml:2:6: " in refusal("rules", "check", "app/r.yml")
    write("ci/base.yml", "extends: ../app/r.yml")
    assert "a cycle" in refusal("rules", "check", "app/r.yml")


def test_the_search_goes_up_to_the_git_root_and_no_further():
    write(".profgate.yml", "")
    write("repo/a/b/keep", "")
    assert profgate("rules", "check", cwd="repo/a/b").stdout.startswith("default:")
    write("repo/.git", "gitdir: elsewhere")
    assert profgate("rules", "check", cwd="repo/a/b").stdout.startswith("default:")
    write("repo/.profgate.yml", "")
    assert profgate("rules", "check", cwd="repo/a/b").stdout.startswith("../../.profgate.yml:")
    write("repo/a/.profgate.yaml", "")
    assert "rename it" in refusal("rules", "check", cwd="repo/a/b")


def test_expired_waivers_are_noted():
    waivers = [f"  - {{function: f{year}, expires: {year}-01-01, {WAIVER}}}\n" for year in (2999, 2001)]
    notes = profgate("rules", "check", write("r.yml", "accept:\n" + "".join(waivers))).stderr.splitlines()
    assert len(notes) == 1
    assert "r.yml:3: the waiver for 'f2001' expired on 2001-01-01" in notes[0]


def test_a_missing_file_is_named():
    assert "there is no rules file nowhere.yml" in refusal("rules", "check", "nowhere.yml")
