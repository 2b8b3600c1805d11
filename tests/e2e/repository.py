"""A git repository in the current folder, and a small project for it whose builds can be counted."""

import subprocess
from pathlib import Path

# Counts only, since the time and memory of so small a program are noise.
COUNTS = "version: 1\ntotal_time: none\nelapsed_time: none\npeak_memory: none\n"
# Like many a Makefile, it lists neither the header nor itself. It logs each source that it compiles.
MAKEFILE = """\
FLAGS = --coverage
app: main.o work.o
\tgcc $(FLAGS) main.o work.o -o app
%.o: %.c
\techo $< >>"$$BUILD_LOG"
\tgcc $(FLAGS) $(MORE) -c $<
"""
MAIN = "void work(void);\nint main(void) {\n  work();\n  return 0;\n}\n"


def work(rounds=1000):
    return f"""\
#include "extra.h"
volatile long sink;
void work(void) {{
  for (long i = 0; i < {rounds} + EXTRA; i++) sink += i;
}}
"""


def extra(rounds):
    return f"#ifndef EXTRA\n#define EXTRA {rounds}\n#endif\n"


def git(*arguments, cwd="."):
    settings = ["user.name=test", "user.email=test@example.invalid", "protocol.file.allow=always"]
    command = ["git", *(word for setting in settings for word in ("-c", setting)), *arguments]
    return subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True).stdout.strip()


def commit(files, cwd=".", message="Change"):
    for name, text in files.items():
        Path(cwd, name).parent.mkdir(parents=True, exist_ok=True)
        Path(cwd, name).write_text(text)
    git("add", "--all", cwd=cwd)
    git("commit", "--message", message, cwd=cwd)
    return git("rev-parse", "HEAD", cwd=cwd)


class CountedProject:
    """Makes the repository, and enters it."""

    def __init__(self, folder, monkeypatch):
        self.log = folder / "builds"
        self.log.touch()
        self.temporary = folder / "tmp"
        self.temporary.mkdir()
        monkeypatch.setenv("BUILD_LOG", str(self.log))
        monkeypatch.setenv("TMPDIR", str(self.temporary))
        git("init", "--initial-branch=main", folder / "project")
        monkeypatch.chdir(folder / "project")
        files = {"Makefile": MAKEFILE, "main.c": MAIN, "work.c": work(), "extra.h": extra(0)}
        self.first = commit({**files, ".profgate.yml": COUNTS, ".gitignore": "app\n*.o\n*.gc??\n"})

    def compiled(self):
        """The sources that were compiled since the last call."""
        sources = self.log.read_text().split()
        self.log.write_text("")
        return sources
