"""What the readers made of a profile, as `show --raw` tells it."""

from support import DATA, as_json

REPORTS = DATA / "gprof-text"


def read(path, *options, **keywords):
    return as_json("show", path, "--raw", *options, **keywords)


def report_text(name):
    return (REPORTS / f"{name}.txt").read_bytes().decode()


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def rows(profile):
    """The name, calls and self seconds of each function that has either."""
    found = [(f["name"], f["calls"] or 0, round(f["self"].get("time") or 0, 6)) for f in profile["functions"]]
    return sorted(row for row in found if row[1] or row[2])


def warns(profile, text):
    return any(text in warning for warning in profile["warnings"])
