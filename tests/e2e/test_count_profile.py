"""The profile that `--tool count` gives: names, lines, calls, and what is charged to whom."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from changes import write_program
from counting import by_name, count, whole
from recording import SOURCE, build, script

NOINLINE = "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include <unistd.h>\n"
NOINLINE += "#define APART __attribute__((noinline, noclone))\nstatic volatile long sink;\n"


def own_costs(shown, metric, app):
    own = [f for f in shown["functions"] if f["object"] == str(app) and f["line"]]
    return {f["name"]: (f["calls"], f["self"][metric]) for f in own}


def edge(shown, caller, callee):
    names = [function["name"] for function in shown["functions"]]
    return next(e for e in shown["edges"] if (names[e["caller"]], names[e["callee"]]) == (caller, callee))


def test_functions_have_places_calls_and_costs_that_add_up():
    app = build("build")
    shown = count(app, 5000)
    assert shown["tool"] == "count" and shown["compiler"].startswith("gcc ")
    assert [(m["name"], m["unit"]) for m in shown["metrics"]] == [
        ("instructions", "count"),
        ("allocations", "count"),
        ("allocated_bytes", "bytes"),
        ("system_calls", "count"),
        ("startup_instructions", "count"),
        ("divisions", "count"),
        ("atomic_operations", "count"),
    ]
    functions = by_name(shown)
    step, churn = functions["step"], functions["churn"]
    assert (step["file"], step["line"], step["calls"]) == (str(app.parent / "app.c"), 7, 5000)
    assert edge(shown, "churn", "step")["total"]["instructions"] == step["self"]["instructions"]
    assert churn["total"]["instructions"] == churn["self"]["instructions"] + step["self"]["instructions"]
    lines = {n["line"]: n["cost"] for n in shown["lines"] if shown["functions"][n["function"]] == churn}
    assert sum(lines.values()) == churn["self"]["instructions"] and max(lines, key=lines.get) == 9
    assert edge(shown, "main", "puts")["calls"] == 1
    assert functions["_start"]["total"]["instructions"] <= whole(shown)
    assert whole(shown, "startup_instructions") > 10_000
    assert not [name for name in functions if "plt" in name or name.startswith(("_dl_runtime", "_dl_fixup"))]


def test_allocations_and_system_calls_go_to_the_function_that_asked():
    source = (
        NOINLINE
        + """
    APART void small(void) { for (int i = 0; i < 100; i++) { void *volatile p = malloc(24); free(p); } }
    APART void indirectly(void) { for (int i = 0; i < 7; i++) free(strdup("123456789")); }
    APART void asks(void) { for (int i = 0; i < 13; i++) sink += getppid(); }
    int main(void) { small(); indirectly(); asks(); return 0; }
    """
    )
    functions = by_name(count(build("build", "-fno-builtin", source=source)))
    for name, expected in {
        "small": (100, 2400),
        "indirectly": (7, 70),
        "asks": (0, 0),
        "main": (0, 0),
    }.items():
        assert (
            functions[name]["self"]["allocations"],
            functions[name]["self"]["allocated_bytes"],
        ) == expected
    assert functions["asks"]["self"]["system_calls"] == functions["asks"]["total"]["system_calls"] == 13
    assert functions["main"]["total"]["allocations"] == 107


def test_divisions_and_atomic_operations_are_counted_by_function():
    source = (
        NOINLINE
        + """
    APART void divides(void) { for (int i = 0; i < 70; i++) sink = 1000 / (sink | 1); }
    APART void locks(void) { for (int i = 0; i < 30; i++) __sync_fetch_and_add(&sink, 1); }
    int main(void) { divides(); locks(); return 0; }
    """
    )
    functions = by_name(count(build("build", source=source)))
    for name, expected in {"divides": (70, 0), "locks": (0, 30)}.items():
        assert (
            functions[name]["self"]["divisions"],
            functions[name]["self"]["atomic_operations"],
        ) == expected


def test_allocations_that_no_symbol_shows_are_unknown_and_not_zero():
    shown = count(build("build", "-static", "-s"))
    assert "allocations" not in [metric["name"] for metric in shown["metrics"]]


def test_recursion_is_not_counted_twice():
    source = (
        NOINLINE
        + """
    APART long fib(long n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
    long odd(long n);
    APART long even(long n) { return n ? odd(n - 1) + sink : 1; }
    APART long odd(long n) { return n ? even(n - 1) + sink : 0; }
    int main(void) { sink = fib(15); sink = even(1000); return 0; }
    """
    )
    shown = count(build("build", source=source))
    fib, even, odd = (by_name(shown)[name] for name in ("fib", "even", "odd"))
    assert (fib["calls"], even["calls"], odd["calls"]) == (1973, 501, 500)
    assert fib["total"]["instructions"] == fib["self"]["instructions"]
    cycle = even["self"]["instructions"] + odd["self"]["instructions"]
    assert even["total"]["instructions"] == edge(shown, "main", "even")["total"]["instructions"] == cycle
    assert odd["self"]["instructions"] < odd["total"]["instructions"] <= cycle
    assert all(e["total"]["instructions"] <= whole(shown) for e in shown["edges"])


def test_a_cold_piece_belongs_to_its_function_and_a_tail_call_is_a_call():
    source = (
        NOINLINE
        + """
    __attribute__((cold)) APART void rare(long i) { sink -= i; }
    APART void last(long i) { sink += i; }
    APART void often(long i) { if (i % 10 == 0) { sink = 3; rare(i); } else last(i); }
    int main(void) { for (long i = 0; i < 100; i++) often(i); return 0; }
    """
    )
    app = build("build", "-O2", source=source)
    assert b"often.cold" in app.read_bytes()
    shown = count(app)
    functions = by_name(shown)
    assert [functions[name]["calls"] for name in ("often", "rare", "last")] == [100, 10, 90]
    parts = sum(functions[name]["self"]["instructions"] for name in ("often", "rare", "last"))
    assert functions["often"]["total"]["instructions"] == parts


@pytest.mark.parametrize("link", [[], ["-static"]])
def test_a_string_function_has_one_name_whatever_the_processor(link):
    source = (
        NOINLINE
        + "int main(int n, char **words) { for (n = 0; n < 50; n++) sink += strlen(*words + sink % 2); }"
    )
    shown = count(build("build", "-fno-builtin", *link, source=source))
    assert edge(shown, "main", "strlen")["calls"] == 50


def test_stripped_functions_keep_their_names_when_code_moves():
    def costs(folder, source):
        app = build(folder, "-s", source=source)
        return {f["name"]: f["calls"] for f in count(app, 777)["functions"] if f["object"] == str(app)}

    before = costs("before", SOURCE)
    (step,) = [name for name, calls in before.items() if calls == 777]
    assert step.startswith("unnamed_")
    assert costs("after", "long first(long a) { return a * a / 7; }\n" + SOURCE) == before


def test_names_need_no_debug_information_and_lines_may_come_from_a_separate_file():
    app = build("build", "-g0")
    assert by_name(count(app))["step"]["calls"] == 1000
    app = build("build")
    split = "objcopy --only-keep-debug app app.debug && objcopy --strip-all --add-gnu-debuglink=app.debug app"
    subprocess.run(split, shell=True, cwd=app.parent, check=True)
    assert by_name(count(app))["step"]["line"] == 7


def test_a_shared_library_of_the_users_has_lines():
    steps, main = SOURCE.split("int main")
    library = build("library", "-shared", "-fPIC", source=steps)
    source = f"#include <stdio.h>\n#include <stdlib.h>\nvoid churn(long);\nint main{main}"
    step = by_name(count(build("build", "-Wl,--no-as-needed", library, source=source)))["step"]
    assert (step["object"], step["line"], step["calls"]) == (str(library), 7, 1000)


def test_namesakes_in_two_programs_stay_apart_and_only_picks_one():
    first, second = build("first"), build("second").rename(Path("second/other").resolve())
    both = script("both", f"{first} 10; {second} 20")

    def steps(*options):
        return {
            f["object"]: f["calls"] for f in count(both, options=options)["functions"] if f["name"] == "step"
        }

    assert steps() == {str(first): 10, str(second): 20}
    assert steps("--only", "other") == {str(second): 20}


def test_generated_code_and_a_removed_program_keep_their_counts():
    source = (
        NOINLINE
        + """
    #include <sys/mman.h>
    int main(int n, char **words) {
      char *code = mmap(0, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
      memcpy(code, "\\x90\\x90\\xc3", 3);
      for (n = 0; n < 40; n++) ((void (*)(void))code)();
      return 0;
    }
    """
    )
    app = build("build", source=source)
    shown = count(script("briefly", f"cp {app} copy; ./copy; rm copy"))
    functions = {f["name"]: f for f in shown["functions"] if not f["object"] or f["object"].endswith("/copy")}
    assert (
        functions["[generated code]"]["calls"],
        functions["[generated code]"]["self"]["instructions"],
    ) == (40, 120)
    assert functions["[unnamed code]"]["self"]["instructions"] > 40


def cxx_program(folder):
    source = write_program("catalog", Path(folder).resolve())
    subprocess.run(["g++", "-O2", "-g", *sorted(source.glob("*.cpp")), "-o", "app"], cwd=source, check=True)
    return source / "app"


@pytest.mark.skipif(not shutil.which("valgrind"), reason="needs valgrind")
def test_the_users_functions_cost_what_callgrind_says():
    app = cxx_program("catalog")
    ours = own_costs(count(app), "instructions", app)
    theirs = own_costs(count(app, tool="callgrind", env={"LD_BIND_NOW": "1"}), "Ir", app)
    assert len(ours) > 5 and ours == theirs


def test_counts_repeat_in_another_folder_and_environment():
    def costs(app, **keywords):
        shown = count("./app", cwd=app.parent, **keywords)
        # A search of the environment, as newer C++ libraries make, really is more work in a larger one.
        steady = [f for f in shown["functions"] if f["name"] != "getenv"]
        return {f["name"]: (f["calls"], {**f["self"], "startup_instructions": 0}) for f in steady}

    app = cxx_program("a")
    first = costs(app)
    assert costs(app) == first
    moved = shutil.copytree(app.parent, Path("a much longer name/further down").resolve()) / "app"
    assert costs(moved, env={f"PADDING_{i}": "x" * i for i in range(37)} | {"HOME": os.getcwd()}) == first
