"""vbcc's mon.out, and the table that vprof prints for it."""

import pytest
from reading import read, save, warns
from support import DATA, profgate, refusal

VBCC = DATA / "vbcc"
CALLS_TOTAL_SELF = {
    "main": (1, 4.2105, 0.0105),
    "draw_frame": (250, 3.9, 0.65),
    "plot": (1_600_000, 2.75, 2.75),
    "clip_edge_list": (48_000, 0.5, 0.5),
    "abs": (3_000_000_000, 0.3, 0.3),
    "idle_key": (7, 0, 0),
}


@pytest.mark.parametrize("name", sorted(p.name for p in VBCC.iterdir() if p.suffix != ".md"))
def test_reads_every_layout(name):
    profile = read(VBCC / name)
    has_self = name.startswith("three") or "0.2" in name
    rounding = 0.0051 if name.endswith(".txt") else 1e-9
    assert profile["tool"] == "vprof"
    assert {f["name"] for f in profile["functions"]} == CALLS_TOTAL_SELF.keys()
    for function in profile["functions"]:
        calls, total, own = CALLS_TOTAL_SELF[function["name"]]
        assert function["calls"] == calls
        assert function["total"]["time"] == pytest.approx(total, abs=rounding)
        assert (function["self"].get("time") or 0) == pytest.approx(own * has_self, abs=rounding)


def test_the_byte_order_can_be_given():
    profile = read(VBCC / "two-word-be32.mon", "--byte-order", "little")
    assert {f["name"]: f["calls"] for f in profile["functions"]}["main"] == 1 << 24


def test_a_cut_file_is_refused(tmp_path):
    save(tmp_path / "mon.out", (VBCC / "three-word-be32.mon").read_bytes()[:-2])
    assert "damaged or cut short" in refusal("show", tmp_path)


def test_a_cut_table_is_noticed(tmp_path):
    lines = (VBCC / "vprof-0.2.txt").read_text().splitlines(keepends=True)
    assert warns(read(save(tmp_path / "first.txt", "".join(lines[:4]))), "cut short")
    assert "row.txt:4" in refusal("show", save(tmp_path / "row.txt", "".join(lines[:4])[:-30]))


def test_dump_lists_records_with_positions_and_working_sets():
    text = profgate("dump", "-p", "-w", VBCC / "three-word-le64.mon").stdout
    assert "3 words of 64 bits, little-endian" in text
    assert ":32: FUNCTION draw_frame calls=250 total=3900000us self=650000us" in text
    assert "3 of 6 functions make up 90%" in text


def test_dump_shows_records_up_to_the_damage_and_goes_on(tmp_path):
    cut = save(tmp_path / "mon.out", (VBCC / "three-word-le64.mon").read_bytes()[:80])
    done = profgate("dump", cut, VBCC / "two-word-be32.mon", status=2)
    assert "mon.out: FUNCTION draw_frame" in done.stdout
    assert "mon.out: FUNCTION plot" not in done.stdout
    assert "be32.mon: FUNCTION idle_key" in done.stdout
    assert "byte 68" in done.stderr


def test_dump_points_to_show_for_text():
    assert "profgate show" in refusal("dump", VBCC / "vprof-0.1.txt")
