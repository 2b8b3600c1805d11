"""Fixtures for the action's tests, which name this module in `pytest_plugins`."""

import pytest

from github.act import Act
from github.mock import MockGitHub
from github.project import Project
from github.step import Steps


@pytest.fixture
def github(tmp_path):
    mock = MockGitHub(tmp_path / "remotes")
    yield mock
    mock.close()


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


@pytest.fixture
def steps(tmp_path):
    return Steps(tmp_path)


@pytest.fixture
def act(tmp_path, github, project):
    return Act(tmp_path, github, project)
