"""Runs a workflow under act. act reaches out by default, so it gets a network that has only loopback."""

import hashlib
import io
import json
import os
import platform
import re
import shutil
import socket
import subprocess
import sys
import tarfile
import tempfile
from dataclasses import dataclass
from pathlib import Path

from support import BINARY, ROOT

from github.mock import REPOSITORY, TOKEN
from github.project import git
from github.step import need, unavailable

HERE = Path(__file__).parent
PORT = 8765
VERSION = re.search(r"VERSION (\S+) DESCRIPTION", (ROOT / "CMakeLists.txt").read_text())[1]
PACKAGE = f"profgate-{VERSION}-linux-{platform.machine()}"
RELEASE = f"/profgate/profgate/releases/download/v{VERSION}"
LAUNCHER = f'#!/bin/sh\nexec "{BINARY}" "$@"\n'.encode()
STAND_INS = {"checkout": "v7", "upload-artifact": "v7", "download-artifact": "v8", "cache": "v5"}


def release_assets(program=LAUNCHER):
    archive = io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:gz") as tar:
        member = tarfile.TarInfo(f"{PACKAGE}/bin/profgate")
        member.size, member.mode = len(program), 0o755
        tar.addfile(member, io.BytesIO(program))
    sums = f"{'0' * 64}  profgate.deb\n{hashlib.sha256(archive.getvalue()).hexdigest()}  {PACKAGE}.tar.gz\n"
    return {f"{RELEASE}/{PACKAGE}.tar.gz": archive.getvalue(), f"{RELEASE}/SHA256SUMS": sums.encode()}


@dataclass
class Run:
    passed: bool
    records: list

    @property
    def log(self):
        return "\n".join(record["msg"].rstrip() for record in self.records)

    def commands(self, *names):
        """The workflow commands that the runner obeyed."""
        return [record for record in self.records if record.get("command") in names]

    @property
    def summary(self):
        return "".join(record["content"] for record in self.commands("summary"))

    @property
    def outputs(self):
        return {record["name"]: record["arg"] for record in self.commands("set-output")}


class Act:
    def __init__(self, folder, github, project):
        need("act", "curl", "ip", "make", "unshare")
        if subprocess.run(["unshare", "-rn", "true"], capture_output=True).returncode != 0:
            unavailable("this user may not make a network namespace")
        self.folder, self.github, self.project = folder, github, project
        self.storage = folder / "storage"
        self.source = folder / "source"
        shutil.copytree(ROOT / "action", self.source / "action")
        shutil.copy(ROOT / "CMakeLists.txt", self.source)
        github.assets.update(release_assets())
        self.path = os.environ["PATH"]
        self.home = None  # If set, all jobs have this one, as hosted runners do.

    def run(self, workflow, event_name, event, *options):
        """`workflow` is a file, or a list of steps for one job."""
        home = self.home or Path(tempfile.mkdtemp(dir=self.folder))
        if isinstance(workflow, list):
            job = {"runs-on": "ubuntu-latest", "steps": workflow}
            workflow = home / "workflow.yml"
            workflow.write_text(json.dumps({"on": event_name, "jobs": {"gate": job}}))
        (home / "event.json").write_text(json.dumps(event))
        (home / "secrets").write_text(f"GITHUB_TOKEN={TOKEN}\n")
        ref = "refs/pull/7/merge" if event_name == "pull_request" else "refs/heads/main"
        variables = {
            "GITHUB_SERVER_URL": f"http://127.0.0.1:{PORT}",
            "GITHUB_API_URL": f"http://127.0.0.1:{PORT}/api",
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_REF": ref,
            "SHA_REF": git(self.project.remote, "rev-parse", ref),
            "STAND_IN_STORAGE": self.storage,
        }
        actions = {f"actions/{name}@{ref}": HERE / "stand-ins" / name for name, ref in STAND_INS.items()}
        actions["actions/upload-pages-artifact@v4"] = actions["actions/upload-artifact@v7"]
        actions["profgate/profgate@v0"] = self.source
        command = [
            *("act", event_name, "--workflows", workflow, "--eventpath", home / "event.json", "--json"),
            *("--platform", "ubuntu-latest=-self-hosted", "--secret-file", home / "secrets"),
            *("--action-offline-mode", "--no-cache-server", "--artifact-server-addr", "127.0.0.1"),
            "--no-skip-checkout",
            *(f"--env={name}={value}" for name, value in variables.items()),
            *(f"--local-repository={name}={path}" for name, path in actions.items()),
            *options,
        ]
        return self.in_namespace(command, home)

    def in_namespace(self, command, home):
        env = {
            "PATH": self.path,
            "HOME": home,
            "TMPDIR": home,
            "ACT_DISABLE_VERSION_CHECK": "1",
            "DOCKER_HOST": f"unix://{home}/none.sock",
        }
        ours, theirs = socket.socketpair()
        with ours, theirs:
            launcher = [sys.executable, HERE / "loopback.py", str(theirs.fileno()), str(PORT)]
            process = subprocess.Popen(
                ["unshare", "-rn", *launcher, *command],
                cwd=self.project.work,
                env=env,
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
            theirs.close()
            (listener,) = socket.recv_fds(ours, 1, 1)[1]
        self.github.serve(socket.socket(fileno=listener))
        try:
            lines = process.communicate(timeout=300)[0].splitlines()
        finally:
            process.kill()
        records = [json.loads(line) if line.startswith("{") else {"msg": line} for line in lines]
        return Run(process.returncode == 0, records)
