"""Writes small profiles with chosen figures, in real formats."""

from pathlib import Path


def counted(path, functions):
    """A callgrind file. `functions` maps a name to (self cost, {callee: calls}), callers before callees."""
    calls_to = {name: sum(callees.get(name, 0) for _, callees in functions.values()) for name in functions}
    inclusive = {}
    for name, (cost, callees) in reversed(functions.items()):
        inclusive[name] = cost + sum(inclusive[c] * n // calls_to[c] for c, n in callees.items())
    lines = ["# callgrind format", "events: Ir", "fl=src/app.c"]
    for name, (cost, callees) in functions.items():
        lines += [f"fn={name}", f"1 {cost}"]
        for callee, calls in callees.items():
            lines += [
                f"cfn={callee}",
                f"calls={calls} 1",
                f"1 {inclusive[callee] * calls // calls_to[callee]}",
            ]
    return write(path, lines)


def sampled(path, samples, calls=None):
    """gprof's report, from each function's number of samples. With `calls`, main makes them all."""
    lines = [
        "Flat profile:",
        "",
        "Each sample counts as 0.01 seconds.",
        "  %   cumulative   self              self     total",
        " time   seconds   seconds    calls  ms/call  ms/call  name",
    ]
    whole, so_far = sum(samples.values()) or 1, 0
    for name, count in sorted(samples.items(), key=lambda row: -row[1]):
        so_far += count
        times = (calls or {}).get(name, 100)
        each, share = f"{10 * count / times:8.2f}", 100 * count / whole
        lines.append(f"{share:6.2f} {so_far / 100:9.2f} {count / 100:8.2f} {times:8} {each} {each}  {name}")
    if calls:
        lines += ["\f", "Call graph", "", "index % time    self  children    called     name"]
        arcs = [f"0.00 0.00 {n}/{n} {name} [{i}]" for i, (name, n) in enumerate(calls.items(), 2)]
        lines += ["<spontaneous>", "[1] 100.0 0.00 0.00 main [1]", *arcs, "-" * 47]
        for i, (name, n) in enumerate(calls.items(), 2):
            own = f"[{i}] 0.0 {samples[name] / 100:.2f} 0.00 {n} {name} [{i}]"
            lines += [f"0.00 0.00 {n}/{n} main [1]", own, "-" * 47]
    return write(path, lines)


def write(path, lines):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines) + "\n")
    return path


def rules(*lines):
    return write(".profgate.yml", ["version: 1", *lines])
