"""The examples in the pages about the command. test/netns and test_dist.py run the others."""

import re

import tutorial
from command import result
from harness import ROOT


def test_the_tutorial(tmp_path):
    tutorial.follow(tutorial.like_a_clone(tmp_path), "A first graph", "Swapping schemes")


def test_the_example_topology(tmp_path):
    page = (ROOT / "docs" / "topologies.md").read_text()
    (tmp_path / "example").write_text(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1])
    answer = result("run", tmp_path / "example", "--scheme=opt")
    assert (len(answer["paths"]), answer["runs"][0]["delivered"]) == (2, 200)
