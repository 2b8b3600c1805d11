"""A user's repository: a small C program, with its remote where the mock serves it."""

import subprocess

from github.mock import REPOSITORY

MAKEFILE = "bench: bench.c\n\t$(CC) $(CFLAGS) -o $@ bench.c\n"
PROGRAM = """\
static volatile long sink;

__attribute__((noinline)) static void lookup(int key) {
  for (int probe = 0; probe < PROBES; probe++) {
    sink += key ^ probe;
  }
}

__attribute__((noinline)) static void store(int key) {
  for (int word = 0; word < 20; word++) {
    sink -= key;
  }
}

int main(void) {
  for (int key = 0; key < 2000; key++) {
    lookup(key);
    store(key);
  }
  return 0;
}
"""
FAST = {"bench.c": PROGRAM.replace("PROBES", "20")}
SLOW = {"bench.c": PROGRAM.replace("PROBES", "40")}


def git(folder, *arguments):
    identity = [
        "-c",
        "user.name=Test",
        "-c",
        "user.email=test@example.com",
        "-c",
        "protocol.file.allow=always",
    ]
    done = subprocess.run(["git", *identity, "-C", folder, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


class Project:
    def __init__(self, folder):
        self.work = folder / "project"
        self.git_root = folder / "remotes"
        self.remote = self.git_root / REPOSITORY
        git(folder, "init", "--bare", "--initial-branch=main", self.remote)
        git(self.remote, "config", "uploadpack.allowAnySHA1InWant", "true")
        git(folder, "init", "--initial-branch=main", self.work)
        self.commit({"Makefile": MAKEFILE, **FAST})

    def git(self, *arguments):
        return git(self.work, *arguments)

    def commit(self, files=None):
        """Commits the files to the current branch; a text of None deletes."""
        for name, text in (files or {}).items():
            path = self.work / name
            if text is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text)
        self.git("add", "--all")
        self.git("commit", "--allow-empty", "--message=Change")
        return self.git("rev-parse", "HEAD")

    def push(self):
        self.git("push", "--force", self.remote, "refs/heads/*:refs/heads/*", "refs/pull/*:refs/pull/*")

    def pull_request(self, files=None):
        """Adds a commit to the branch `topic`, makes GitHub's trial merge, and returns the event."""
        self.git("switch", *([] if self.git("branch", "--list", "topic") else ["--create"]), "topic")
        head = self.commit(files)
        self.git("switch", "--detach", "main")
        self.git("merge", "--no-ff", "--message=Merge", "topic")
        self.git("update-ref", "refs/pull/7/merge", "HEAD")
        self.git("switch", "main")
        self.push()
        base = {"ref": "main", "sha": self.git("merge-base", "main", "topic")}
        return {
            "number": 7,
            "pull_request": {"number": 7, "head": {"ref": "topic", "sha": head}, "base": base},
        }
