import pytest

from tests.maps.folder import Folder


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "stack")
