"""Who is named in a release build: the source function, its line, the build settings and the edit."""

import subprocess
from pathlib import Path

import pytest
from recording import perf_works
from support import as_json, profgate, with_reason

C_PROGRAM = """\
#include <stdio.h>
static volatile unsigned sink;
static inline unsigned mix(unsigned x) {
  x ^= x >> 7;
  return x * 2654435761u;
}
static inline unsigned digest(unsigned n) {
  unsigned h = 1;
  for (unsigned i = 0; i < n; i++) h = mix(h + sink);
  return h;
}
static inline int is_wanted(unsigned i) {
  return 1;
}
__attribute__((noinline)) void batch(unsigned n) {
  for (unsigned i = 0; i < ROUNDS; i++) {
    if (is_wanted(i)) sink = digest(n);
  }
}
int main(int count, char **words) {
  batch(count * 50);
  puts("done");
}
"""

CPP_PROGRAM = """\
#include <string>
#include <vector>
struct Order {
  std::string customer = std::string(40, 'c');
  std::vector<int> items = std::vector<int>(20);
};
volatile unsigned long sink;
__attribute__((noipa)) void price(const Order& order) { sink = sink + order.items.size(); }
static void bill(const std::vector<Order>& orders) {
  for (const Order& order : orders) price(order);
}
int main() {
  const std::vector<Order> orders(50);
  for (int i = 0; i < 200; i++) bill(orders);
}
"""


def git(*words):
    subprocess.run(["git", "-c", "user.name=t", "-c", "user.email=t@example.com", *words], check=True)


def record(side, tool):
    subprocess.run(["make", "-s", "-B"], check=True)
    profgate("record", "--tool", tool, "--runs", 1, "-o", f"../{side}.snapshot", "--", "./app")


@pytest.fixture
def change(monkeypatch):
    """Commits a program, edits it, and records both. Returns the arguments that compare them."""
    Path("project").mkdir()
    monkeypatch.chdir("project")

    def make(edits, source=C_PROGRAM, name="app.c", tool="count", compiler=None, flags="-O2", rounds=2000):
        compiler = compiler or ("gcc" if name.endswith(".c") else "g++")
        Path(name).write_text(source)
        Path("Makefile").write_text(
            f"FLAGS = {flags}\napp:\n\t{compiler} -g $(FLAGS) -DROUNDS={rounds} {name} -o app\n"
        )
        git("init", "-q")
        git("add", ".")
        git("commit", "-qm", "Start")
        record("base", tool)
        for old, new in edits.items():
            (path,) = [path for path in (Path(name), Path("Makefile")) if old in path.read_text()]
            path.write_text(path.read_text().replace(old, new))
        git("diff", "--output=../change.diff")
        record("new", tool)
        return ["../base.snapshot", "../new.snapshot", "--diff", "../change.diff"]

    return make


def counted_failures(arguments):
    findings = as_json("compare", *arguments, status=1)["findings"]
    return [f for f in findings if f["status"] == "fail" and f["unit"] == "count"]


def culprit(arguments):
    (finding,) = [f for f in counted_failures(arguments) if f["function"]]
    return finding


DEARER_MIX = {"  x ^= x >> 7;\n": "  x ^= x >> 7;\n  for (int k = 0; k < 4; k++) x += sink;\n"}


@pytest.mark.parametrize(
    ("tool", "compiler"),
    [("count", "gcc"), ("count", "clang-19"), pytest.param("callgrind", "gcc", marks=pytest.mark.slow)],
)
def test_an_inlined_function_is_named_with_its_line(change, tool, compiler):
    finding = culprit(change(DEARER_MIX, tool=tool, compiler=compiler))
    assert (finding["function"], finding["file"], finding["line"]) == ("mix", "app.c", 5)
    assert finding["path"][-3:] == ["batch", "digest", "mix"]
    assert (
        finding["lines"][0]["text"] == "for (int k = 0; k < 4; k++) x += sink;"
        and finding["lines"][0]["edited"]
    )
    assert (finding["suspect"]["function"], finding["suspect"]["line"]) == ("mix", 5)


@pytest.mark.slow
def test_perf_sees_inlined_functions(change):
    if not perf_works():
        pytest.skip("needs perf")
    shown = as_json("show", change({}, tool="perf", rounds=1_000_000)[0])
    names = [function["name"] for function in shown["functions"]]
    assert {("batch", "digest"), ("digest", "mix")} <= {
        (names[e["caller"]], names[e["callee"]]) for e in shown["edges"]
    }


def test_rules_waivers_and_explain_know_an_inlined_function(change):
    arguments = change(DEARER_MIX)
    assert "digest" in profgate("explain", "mix", *arguments[:2]).stdout
    Path("../rules.yml").write_text("version: 1\nrules: [{name: mixing, match: mix, fail: +1%}]\n")
    assert "mixing" in [f["rule"] for f in counted_failures([*arguments, "--rules", "../rules.yml"])]
    offered = profgate("compare", *arguments, status=1).stdout
    assert "mix" in offered[offered.index("accept:") :]
    Path("../rules.yml").write_text("version: 1\n" + with_reason(offered[offered.index("accept:") :]))
    findings = as_json("compare", *arguments, "--rules", "../rules.yml", status=(0, 1))["findings"]
    assert [f["status"] for f in findings if f["function"] == "mix"] == ["accepted"]


def test_more_calls_of_an_inlined_function_are_the_callers_doing(change):
    finding = culprit(
        change({"sink = digest(n);": "sink = digest(n) + digest(n + 1);", "return 1;": "return 1 + 0;"})
    )
    assert (finding["function"], finding["line"]) == ("batch", 17)
    assert finding["suspect"]["function"] == "batch"


def test_an_edited_caller_is_a_likelier_suspect_than_a_trivially_edited_callee(change):
    finding = culprit(
        change({"digest(n);": "digest(2 * n);", "return x * 2654435761u;": "return 2654435761u * x;"})
    )
    assert finding["function"] == "digest"
    assert (finding["suspect"]["function"], finding["suspect"]["line"]) == ("batch", 17)
    assert [edit["function"] for edit in finding["other_edits"]] == ["mix"]


def test_the_flame_graph_adds_up_to_the_total(change):
    (workload,) = as_json("compare", *change({}, CPP_PROGRAM, "app.cpp"), status=(0, 1))["workloads"]
    (total,) = [one for one in workload["totals"] if one["event"] == "instructions"]
    assert (
        sum(node["new"] for node in workload["breakdowns"][0]["flame"] if node["parent"] is None)
        == total["new"]
    )


def test_a_call_that_costs_little_moves_no_cost(change):
    arguments = change(
        {"static inline unsigned digest": "__attribute__((noinline)) unsigned digest"}, rounds=2000
    )
    result = as_json("compare", *arguments, status=(0, 1))
    assert [f for f in result["findings"] if f["unit"] == "count" and f["status"] == "fail"] == []
    assert result["workloads"][0]["harmless"] == []


def test_lost_inlining_is_one_finding_that_says_so(change):
    finding = culprit(change({"static inline unsigned mix": "__attribute__((noipa)) unsigned mix"}))
    assert "`mix` is no longer inlined into `digest`" in finding["cause"]


def test_a_copy_is_charged_to_the_line_that_makes_it(change):
    finding = culprit(change({"const Order& order : orders": "Order order : orders"}, CPP_PROGRAM, "app.cpp"))
    assert finding["function"].startswith("bill") and finding["line"] == 10
    assert "now copies `Order`" in finding["cause"]


def test_other_flags_are_one_finding_at_the_build_files_line(change):
    arguments = change({"FLAGS = -O2": "FLAGS = -O0"})
    (finding,) = counted_failures(arguments)
    assert (finding["function"], finding["file"], finding["line"]) == (None, "Makefile", 1)
    assert finding["build_settings"] == "`-O2` became `-O0`, for `app.c`"
    assert "-O2 became -O0" in profgate("compare", *arguments[:2], status=1).stdout.splitlines()[0]


def test_instrumented_builds_with_other_flags_do_not_pass(change):
    arguments = change(
        {"FLAGS = -O2": "FLAGS = -O2 -fno-tree-vectorize"}, tool="gcov", flags="-O2 --coverage"
    )
    result = as_json("compare", *arguments, status=(0, 1))
    assert result["verdict"] != "pass"
    assert any("compiled with other settings" in f["cause"] for f in result["findings"])
    assert (
        any("`-fno-tree-vectorize` was added" in text for text in result["warnings"])
        or result["verdict"] == "fail"
    )


def test_other_flags_show_even_without_debug_information(change):
    arguments = change({"FLAGS = -O2": "FLAGS = -O1"}, tool="gcov", flags="-O2 --coverage -g0")
    result = as_json("compare", *arguments, status=(0, 1))
    assert result["verdict"] != "pass" and "the same sources compiled to other code" in str(result)


def test_an_edit_that_runs_no_code_is_the_suspect(change):
    source = "#define WIDTH 50\n" + C_PROGRAM.replace("count * 50", "count * WIDTH")
    finding = culprit(change({"#define WIDTH 50": "#define WIDTH 90"}, source))
    assert finding["suspect"] == {
        "function": "WIDTH",
        "file": "app.c",
        "line": 1,
        "change": "+ #define WIDTH 90",
    }


@pytest.mark.parametrize("named", ["../secret.c", "ignored.c", "link.c"])
def test_only_files_of_the_repository_are_quoted(change, named):
    Path("../secret.c").write_text("the password\n" * 50)
    Path("ignored.c").write_text("the password\n" * 50)
    Path(".gitignore").write_text("ignored.c\n")
    Path("link.c").symlink_to("../secret.c")
    finding = culprit(change(DEARER_MIX, f'#line 1 "{named}"\n{C_PROGRAM}'))
    assert finding["lines"] and all("text" not in line for line in finding["lines"])


def test_quoted_source_stays_text(change):
    hostile = "x += sink; /* <script>`x` | @all ::error::y \x1b[2J */"
    arguments = change({"  x ^= x >> 7;\n": f"  x ^= x >> 7;\n  for (int k = 0; k < 4; k++) {hostile}\n"})
    text, markdown, page = (
        profgate("compare", *arguments, "-f", f, status=1).stdout for f in ("text", "markdown", "html")
    )
    assert "@all" in text and "\x1b" not in text + markdown + page
    assert "&#60;script&#62;" in page and "/* <script>" not in page
    (row,) = [line for line in markdown.splitlines() if line.startswith("|") and "@all" in line]
    assert row.replace("\\|", "").count("|") == 7 and "`for (int k" in row


def test_time_alone_is_explained_by_the_system_calls_that_wait():
    for side, pause in (("base", ""), ("new", "usleep(60000);")):
        Path(side).mkdir()
        source = "#include <unistd.h>\n" + C_PROGRAM.replace(
            "(unsigned n) {\n  for", f"(unsigned n) {{ {pause}\n  for"
        )
        Path(side, "app.c").write_text(source)
        subprocess.run(["gcc", "-O2", "-g", "-DROUNDS=200000", "app.c", "-o", "app"], cwd=side, check=True)
    first = as_json("run", "--base", "base/app", "--new", "new/app", status=1)["findings"][0]
    assert (first["function"], first["event"]) == ("batch", "system_calls")
    assert "the program waits more" in first["cause"]


SPLITTER = """\
#include <string>
#include <vector>
__attribute__((noipa)) std::vector<std::string> split(const std::string& text) {
  std::vector<std::string> parts;
  parts.reserve(4);
  std::size_t at = 0;
  for (int i = 0; i < 3; i++, at += 2) parts.push_back(text.substr(at, 2));
  parts.push_back(text.substr(at));
  return parts;
}
__attribute__((noipa)) int bystander(const std::string& text) {
  int sum = 0;
  for (int i = 0; i < 4; i++) sum += text[i];
  return sum;
}
int main() {
  const std::string text = "abcdefgh";
  long sum = 0;
  for (int i = 0; i < 1000; i++) sum += split(text).size() + bystander(text);
  return sum == 0;
}
"""


@pytest.mark.parametrize(("tool", "flags"), [("count", "-O2"), ("gcov", "-O2 --coverage")])
def test_a_lost_reserve_is_not_blamed_on_a_bystander_with_the_same_counts(change, tool, flags):
    finding = culprit(change({"  parts.reserve(4);": ""}, SPLITTER, "app.cpp", tool, flags=flags)[:2])
    assert finding["function"].startswith("split")
