import pytest

from tests.course.classroom import Classroom, small_spec


@pytest.fixture(scope="session")
def room(tmp_path_factory):
    """Eight students with the default exercise."""
    folder = tmp_path_factory.mktemp("room")
    return Classroom(folder, small_spec(folder), count=8)


@pytest.fixture
def room_with(tmp_path):
    def make(count=2, practice=False, shared=False, **spec):
        source = small_spec(tmp_path, **spec)
        return Classroom(tmp_path, source, count=count, practice=practice, shared=shared)

    return make
