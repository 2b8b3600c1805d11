"""Runs one of the action's scripts as the runner would, which is far quicker than a workflow."""

import json
import os
import re
import shutil
import subprocess
from dataclasses import dataclass

import pytest
from support import BINARY, ROOT

from github.mock import REPOSITORY, TOKEN

ACTION = ROOT / "action"


def need(*tools):
    for tool in tools:
        if not shutil.which(tool):
            unavailable(f"{tool} is not on PATH")


def unavailable(reason):
    if os.environ.get("CI") == "true":
        pytest.fail(reason)
    pytest.skip(reason)


@dataclass
class StepResult:
    status: int
    log: str
    outputs: dict
    error: str


class Steps:
    def __init__(self, folder):
        need("curl")
        self.folder = folder
        self.state = folder / "state"
        (self.state / "reports").mkdir(parents=True)
        (folder / "bin").mkdir()
        # Records each wait instead of taking it.
        sleep = folder / "bin/sleep"
        sleep.write_text(f'#!/bin/sh\necho "$1" >>"{folder}/waits"\n')
        sleep.chmod(0o755)
        (folder / "waits").touch()

    def waits(self):
        return [float(line) for line in (self.folder / "waits").read_text().split()]

    def run(self, script, event=None, **variables):
        (self.folder / "event.json").write_text(json.dumps(event or {}))
        output = self.folder / "output"
        output.write_text("")
        declared = re.findall(r"^ +(GATE_\w+):", (ACTION / "action.yml").read_text(), re.MULTILINE)
        env = {
            **dict.fromkeys(declared, ""),
            "PATH": f"{self.folder}/bin:{os.environ['PATH']}",
            "HOME": self.folder,
            "RUNNER_TEMP": self.folder,
            "GITHUB_ACTION_PATH": ACTION,
            "GITHUB_EVENT_NAME": "pull_request",
            "GITHUB_EVENT_PATH": self.folder / "event.json",
            "GITHUB_OUTPUT": output,
            "GITHUB_STEP_SUMMARY": self.folder / "summary",
            "GITHUB_REPOSITORY": REPOSITORY,
            "GITHUB_RUN_ID": "1",
            "GITHUB_SERVER_URL": f"file://{self.folder}/remotes",
            "GITHUB_SHA": "0" * 40,
            "GITHUB_WORKSPACE": self.folder,
            "GATE_BINARY": BINARY,
            "GATE_DIRECTORY": self.folder,
            "GATE_STATE": self.state,
            "GATE_TOKEN": TOKEN,
            **variables,
        }
        done = subprocess.run(
            [ACTION / "scripts" / script],
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            timeout=120,
        )
        found = re.findall(r"^([\w-]+)<<(\w+)\n(.*?)\n\2$", output.read_text(), re.MULTILINE | re.DOTALL)
        outputs = {name: value for name, _, value in found}
        error = self.folder / outputs.get("state", self.state) / "reports/error.txt"
        text = error.read_text(errors="replace") if error.exists() else ""
        return StepResult(done.returncode, done.stdout, outputs, text)
