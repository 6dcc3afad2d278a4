import pytest

from core.models import User
from tests.helpers import signed_in


@pytest.fixture
def boss(db):
    return signed_in(User.objects.create_superuser("boss"))
