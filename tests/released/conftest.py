"""What release 0.1.0 (commit 572f275) stored, from simulated scenes. write_fixture.py made it.

Never make it again with later code: it stands for the files on users' disks. Its keys protect nothing.
"""

import json
import shutil
import tarfile
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def unpacked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(Path(__file__).with_name("0.1.0.tar.xz")) as archive:
        archive.extractall(folder, filter="tar")
    return folder


@pytest.fixture
def released(unpacked, tmp_path):
    """A copy that a test may change: home, backup, labels.*, alerts.cursor, duty.key and examples."""
    return shutil.copytree(unpacked, tmp_path / "released")


@pytest.fixture(scope="session")
def answers(unpacked):
    """What the release itself said of that home."""
    return json.loads((unpacked / "answers.json").read_text())
