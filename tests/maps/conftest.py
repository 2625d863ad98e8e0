import pytest

from tests.maps.folder import Folder
from tests.maps.stack import Stack


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "stack")


@pytest.fixture
def stack(folder):
    return Stack(folder)
