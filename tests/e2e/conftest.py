import pytest


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    """Each test starts in an empty folder, where no rules file or git repository is found."""
    monkeypatch.chdir(tmp_path)
