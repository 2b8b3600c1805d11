"""perf script, folded stacks and pprof as people really bring them."""

import re

import pytest
from gcov_support import costs, raw, warned, write
from support import DATA, as_json, refusal

STACKS = DATA / "stacks"
CHAINS = (STACKS / "call-chains.txt").read_text()


def own_costs(profile):
    metric = profile["metrics"][0]["name"]
    return {name: round(cost, 6) for name, cost in costs(profile, metric).items() if cost}


def samples(*rows):
    """perf's lines without call chains, from (count, event, function)."""
    return "".join(
        f"app 77 100.000001: 1000 {event}: 401000 {function}+0x10 (/w/app)\n" * count
        for count, event, function in rows
    )


@pytest.mark.parametrize("name", sorted(path.name for path in (STACKS / "layouts").iterdir()))
def test_each_choice_of_fields_gives_the_same_samples(name):
    profile = raw(STACKS / "layouts" / name)
    found = own_costs(profile)
    unit = {"time": 0.01, "samples": 10_000_000 if "period" in name else 1}[profile["metrics"][0]["name"]]
    assert {name: round(cost / unit) for name, cost in found.items()} == {"add": 3}
    assert profile["warnings"] == []


@pytest.mark.parametrize(
    "change",
    [
        lambda text: re.sub(r"(?m)^\s+(?=\w)", "", text),
        lambda text: re.sub(r"(?m)^[\t ]+", "", text),
        lambda text: text.expandtabs(),
        lambda text: re.sub(r"[\t ]+", " ", text),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", "\r\r\n"),
        lambda text: text.replace("u: \n", "u: \n\n"),
        lambda text: text.replace("my app)", "my app+0x11f2)"),
        lambda text: "Failed to open /lib/x.so, continuing without symbols\n" + text,
    ],
    ids=["joined", "no-indent", "spaces", "collapsed", "cr", "cr-cr-lf", "gap", "dsoff", "message"],
)
def test_a_harmless_change_of_layout_changes_no_figure(change):
    assert raw(write("perf.txt", change(CHAINS)))["functions"] == raw(STACKS / "call-chains.txt")["functions"]


def test_a_stray_line_is_passed_over_and_named():
    profile = raw(write("perf.txt", CHAINS.replace("\n\n", "\nsomething else\n\n", 1)))
    assert own_costs(profile) == own_costs(raw(STACKS / "call-chains.txt"))
    assert warned(profile, "line 8 of `perf.txt`")


def test_many_stray_lines_or_frames_without_their_sample_are_refused():
    assert "perf.txt:9:" in refusal("show", write("perf.txt", CHAINS.replace("\n\n", "\n\nlost it\n")))
    lines = CHAINS.split("\n")
    lines[8] = "my app"
    assert "perf.txt:10:" in refusal("show", write("perf.txt", "\n".join(lines)))


def test_samples_without_any_frame_have_only_a_total():
    profile = raw(
        write("perf.txt", "app  9566 [001] 18490.191157: kmem:kfree: call_site=ffff ptr=(nil)\n" * 3)
    )
    assert own_costs(profile) == {"[unknown]": 3}
    assert warned(profile, "name no function")


@pytest.mark.parametrize(
    ("small", "large"),
    [
        ("cpu_atom/cycles/P", "cpu_core/cycles/P"),
        ("cpu_atom/cycles:Pu/", "cpu_core/cycles/uppp"),
        ("armv8_cortex_a53/cpu_cycles/", "armv8_cortex_a72/cycles/"),
        ("apple_icestorm_pmu/cycles/", "apple_firestorm_pmu/cycles/"),
        ("cycles:k", "cycles:u"),
    ],
)
def test_one_cost_in_several_events_is_judged_whole(small, large):
    base = write("base", samples((2000, small, "sift"), (2000, large, "grind")))
    moved = write("moved", samples((2000, small, "sift"), (1500, small, "grind"), (500, large, "grind")))
    slower = write("slower", samples((2000, small, "sift"), (6000, large, "grind")))
    only_large = write("only-large", samples((2000, large, "sift"), (2000, large, "grind")))
    assert raw(base)["metrics"][0]["name"] == "cycles"
    assert own_costs(raw(base)) == own_costs(raw(moved)) == own_costs(raw(only_large))
    assert as_json("compare", base, slower, status=1)["findings"][0]["function"] == "grind"


@pytest.mark.parametrize("rare", ["page-faults", "cpu-clock"])
def test_an_event_with_almost_no_samples_does_not_lead(rare):
    profile = raw(write("perf.txt", samples((15, rare, "start"), (600, "cycles", "grind"))))
    assert own_costs(profile) == {"grind": 600_000}
    assert warned(profile, "only 15 samples")


def test_a_converted_pprof_file_of_a_hybrid_processor():
    profile = raw(STACKS / "hybrid.pb")
    assert (profile["metrics"][0]["name"], own_costs(profile)) == ("cycles_event", {"work": 9000})


def test_two_pprof_files_in_one_are_refused():
    assert "several pprof files" in refusal("show", write("two.gz", (STACKS / "cpu.pb.gz").read_bytes() * 2))


@pytest.mark.parametrize("ending", ["\n", "\r", "\r\n", "\r\r\n"])
def test_folded_lines_end_in_any_way(ending):
    text = f"main;parse 1204{ending}main;draw 2500\nmain 7{ending}"
    assert own_costs(raw(write("stacks", text))) == {"parse": 1204, "draw": 2500, "main": 7}


@pytest.mark.parametrize(
    "name",
    [
        "sum<[[u8; 4]; 32]>",
        "f() [with T = int; U = char]",
        "Ljava/util/HashMap;::get",
        "Map.put(Ljava/lang/Object;[Ljava/lang/String;I)V",
        "operator[]",
        "std::function<void (",
    ],
)
def test_a_folded_frame_keeps_its_punctuation(name):
    profile = raw(write("stacks", f"main;{name};leaf 3\nmain;{name} 2\n"))
    assert costs(profile, "samples") == {"main": 0, name: 2, "leaf": 3}


def test_a_message_among_folded_stacks_is_passed_over_but_a_stack_without_weight_is_not():
    text = "main;parse 30\nmain;emit 12\nwarning: lost 3 samples here\nmain;scan 7\n"
    profile = raw(write("out.txt", text))
    assert sum(own_costs(profile).values()) == 49
    assert warned(profile, "line 3 of `out.txt`")
    assert "out.txt:3:" in refusal("show", write("out.txt", text.replace("warning: lost", "main;lost")))
