import pytest

from tests.support.doc_shell import checkout_shell


@pytest.fixture
def shell(project):
    with checkout_shell(project) as shell:
        yield shell
