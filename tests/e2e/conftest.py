import pytest
from repository import CountedProject


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, tmp_path_factory, monkeypatch):
    """Each test starts in an empty folder, where no rules file or git repository is found, and with an empty
    cache."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PROFGATE_CACHE", str(tmp_path_factory.getbasetemp() / "caches" / tmp_path.name))


@pytest.fixture
def counted_project(in_scratch_folder, tmp_path, monkeypatch):
    """Its temporary files must be gone at the end."""
    project = CountedProject(tmp_path, monkeypatch)
    yield project
    assert list(project.temporary.iterdir()) == []
