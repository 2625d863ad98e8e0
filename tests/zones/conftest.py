import os
from unittest import mock

import pytest

from tests.support.fake_google import running_google


@pytest.fixture
def google(tools, tmp_path_factory):
    with running_google(tmp_path_factory.mktemp("google")) as fake, mock.patch.dict(os.environ, fake.environment):
        yield fake
    assert fake.unknown_calls == []
