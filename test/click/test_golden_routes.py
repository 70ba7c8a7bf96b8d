"""Sessions with several routes that an earlier release stored, in test/golden/."""

from itertools import pairwise

import pytest

from golden_folders import copy_of, of_kind, profile_in
from golden_recipes import ROUTES
from test_golden import OLD, damaged, stored, through

LINKS = sorted({link for route in ROUTES for link in pairwise(route.split())})

every_route = pytest.mark.parametrize("route", ROUTES)
every_folder = pytest.mark.parametrize("name", of_kind("routes"))


def step(route, hop):
    """The elements of the route's node at this hop. What it sends on another link is lost."""
    nodes = route.split()
    node = nodes[hop]
    if node == "d":
        return f"PathDestination(d, FROM {nodes[hop - 1]}, {OLD})"
    if node == "s":
        role = f"PathSource(s, SEQUENCE {ROUTES.index(route)})"
    else:
        role = f"PathRouter({node}, FROM {nodes[hop - 1]}, {OLD})"
    following = nodes[hop + 1]
    others = [to for start, to in LINKS if start == node and to != following]
    neighbours = " ".join([following, *others])
    chain = f"{role} -> next :: PathForward({node}, TO {neighbours}, SPREAD flow);"
    for port in range(1, len(others) + 1):
        chain += f" next[{port}] -> Discard;"
    return f"{chain} next"


def capture_of(route):
    return route.replace(" ", "-")


@every_route
@every_folder
def test_each_node_sends_what_is_stored(engine, tmp_path, name, route):
    folder = copy_of(name, tmp_path)
    original = stored(folder, "s")[ROUTES.index(route)]
    on_links = stored(folder, capture_of(route))
    assert len(on_links) == len(route.split()) - 1
    comparable = profile_in(name).without_random_proof

    (first,), _ = through(engine, folder, step(route, 0), [original])
    assert len(first) == len(on_links[0])  # It has today's timestamp.
    for hop, (arriving, leaving) in enumerate(pairwise(on_links), 1):
        (sent,), _ = through(engine, folder, step(route, hop), [arriving])
        assert comparable(sent) == comparable(leaving), hop
    last = step(route, len(on_links))
    assert through(engine, folder, last, on_links[-1:])[0] == [original]
    assert through(engine, folder, last, [damaged(on_links[-1])])[0] == []
