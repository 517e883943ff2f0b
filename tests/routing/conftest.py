import pytest

from evenroute.routing import exact


@pytest.fixture
def by_search(monkeypatch):
    """Send small problems to the search, which otherwise sees only those too large to check."""
    monkeypatch.setattr(exact, "fits", lambda problem: not len(problem.stops))


@pytest.fixture(params=["exact", "search"])
def either_way(request):
    if request.param == "search":
        request.getfixturevalue("by_search")
