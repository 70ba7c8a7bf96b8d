"""The examples in the pages about the command. test/netns and test_dist.py run the others."""

import re

import pytest

import described_tables
import tutorial
from command import result
from harness import ROOT


def test_the_tutorial(tmp_path):
    tutorial.follow(tutorial.like_a_clone(tmp_path), "A first graph", "Swapping schemes")


def test_the_tutorials_evaluation(tmp_path):
    tutorial.follow(tutorial.like_a_clone(tmp_path), "An evaluation")
    assert len((tmp_path / "geant.csv").read_text().splitlines()) > 3 * 12
    assert "time to detect" in (tmp_path / "geant.svg").read_text()


def test_the_page_on_experiments(tmp_path):
    tutorial.follow(tutorial.like_a_clone(tmp_path), "One run", "Many runs", page="experiments.md")


def test_the_example_topology(tmp_path):
    page = (ROOT / "docs" / "topologies.md").read_text()
    (tmp_path / "example").write_text(re.search(r"```toml\n(.*?)```", page, re.DOTALL)[1])
    answer = result("run", tmp_path / "example", "--scheme=opt")
    assert (len(answer["paths"]), answer["runs"][0]["delivered"]) == (2, 200)


PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_tables_of_keywords_are_what_the_schemes_say(page):
    text = page.read_text()
    assert text == described_tables.filled_in(text), "run 'make docs'"


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_between_pages_lead_somewhere(page):
    broken = []
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", page.read_text()):
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            broken.append(f"{name}#{anchor}")
    assert broken == []
