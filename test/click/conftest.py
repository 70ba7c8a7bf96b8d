import pytest

from harness import SCHEMES
from pathval.running.engines import NAMES, find_engines
from profiles import profile_of


@pytest.fixture(params=NAMES)
def engine(request):
    """Runs a test once on each engine; an absent engine is skipped by name."""
    found = find_engines()
    if request.param not in found:
        pytest.skip(f"{request.param} is not installed")
    return found[request.param]


@pytest.fixture(params=SCHEMES)
def scheme(request):
    return request.param


@pytest.fixture
def profile(scheme):
    return profile_of(scheme)


@pytest.fixture
def threaded(engine):
    if engine.name == "miniclick":
        pytest.skip("miniclick has one thread")
    return engine


@pytest.fixture
def simulator(engine):
    if not engine.simulates_time:
        pytest.skip(f"this {engine.name} has no simulated time")
    return engine


@pytest.fixture
def folder(tmp_path, name):
    """A copy of the golden folder that the test's parameter `name` names."""
    from golden_folders import copy_of  # It reads all the folders, which most tests do not need.

    return copy_of(name, tmp_path)
