import pytest

from tests.course.classroom import Classroom
from tests.course.specs import small_spec


@pytest.fixture(scope="session")
def room(tmp_path_factory):
    """Eight students with the default exercise."""
    folder = tmp_path_factory.mktemp("room")
    return Classroom(folder, small_spec(folder), count=8)


@pytest.fixture(scope="session")
def by_hand(tmp_path_factory):
    folder = tmp_path_factory.mktemp("by_hand")
    return Classroom(folder, small_spec(folder, by_hand=True), count=1)


@pytest.fixture
def room_with(tmp_path):
    def make(count=2, practice=False, shared=False, **spec):
        source = small_spec(tmp_path, **spec)
        return Classroom(tmp_path, source, count=count, practice=practice, shared=shared)

    return make
