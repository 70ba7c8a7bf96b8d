"""What `import pathval` gives."""

import doctest
import subprocess
import sys

import networkx as nx
import pytest
import topohub

import pathval
from command import LINE, result
from harness import ROOT


def test_the_manuals_examples(monkeypatch):
    monkeypatch.chdir(ROOT)
    page = ROOT / "docs" / "python.md"
    text = page.read_text().replace("```", "")
    examples = doctest.DocTestParser().get_doctest(text, {}, page.name, str(page), 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert (failed, attempted > 0) == (0, True)


def test_rows_have_what_the_command_has():
    rows = pathval.run(
        LINE,
        scheme=["opt", "none"],
        seed=3,
        drop=["r1", "r3"],
        probability=0.1,
        tune={"payload": "never", "REPLAY": True},
        sizes={100: 3, 200: 1},
        poisson=True,
        control=False,
        delay=None,
    )
    options = "--scheme=opt,none --seed=3 --drop=r1 --drop=r3 --probability=0.1 --poisson"
    more = ["--tune=PAYLOAD=never", "--tune=REPLAY=true", "--sizes=100:3,200:1"]
    for row, run in zip(rows, result("run", LINE, *options.split(), *more)["runs"], strict=True):
        for name in ("scheme", "delivered", "goodput", "suspects"):
            assert row[name] == run[name]


def test_a_graph_may_have_any_kind_of_node():
    grid = nx.grid_2d_graph(3, 3)
    (row,) = pathval.run(grid, scheme="opt", source=(0, 0), destination=(2, 2), by_flow=True)
    assert (row["source"], row["destination"], row["delivered"]) == ("0_0", "2_2", 200)


def test_a_graphs_links_may_have_our_own_keys():
    graph = nx.Graph([("a", "b", {"delay": "5ms", "loss": 0.5})])
    (row,) = pathval.run(graph, scheme="none", source="a", destination="b", seed=1)
    assert (row["latency_p50"], row["lost"]) == (
        pytest.approx(0.005, abs=1e-6),
        pytest.approx(100, abs=30),
    )
    graph.edges["a", "b"]["delay"] = 5
    with pytest.raises(pathval.PathvalError, match="between a and b: delay: give a time"):
        pathval.load(graph)


def test_it_takes_node_link_data_and_nothing_else():
    assert len(pathval.load(topohub.get("sndlib/polska")).demands) == 66
    with pytest.raises(pathval.PathvalError, match="a file's name or a networkx graph"):
        pathval.load(7)


def test_a_sweep_can_have_mixes_of_sizes():
    rows = pathval.run(LINE, scheme="none", sweep={"sizes": [{100: 7, 200: 1}, "imix", 64]})
    assert [row["value"] for row in rows] == ["100:7 200:1", "imix", 64]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "required: --scheme"),
        ({"scheme": "otp"}, "unknown scheme 'otp'"),
        ({"scheme": "opt", "los": 0.1}, "unrecognized arguments: --los"),
        ({"scheme": "opt", "seed": [1, 2]}, "seed takes one value"),
        ({"scheme": "opt", "sweep": {"loss": [0], "queue": [1]}}, "varies one parameter"),
        ({"scheme": "opt", "loss": 2}, "from 0 to 1"),
        ({"scheme": "opt", "tune": {"GROUP": "1); x"}}, "a keyword and one word"),
        ({"scheme": "opt,mask", "tune": {"HASH": "keyed"}}, "mask: .*no HASH keyed"),
    ],
)
def test_a_mistake_raises_an_error_that_names_it(settings, message):
    with pytest.raises(pathval.PathvalError, match=message):
        pathval.run(LINE, **settings)


def test_importing_it_loads_no_heavy_library():
    script = "import pathval, sys; print({'networkx', 'scapy', 'matplotlib'} & set(sys.modules))"
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=ROOT / "tools", capture_output=True, text=True
    )
    assert done.stdout == "set()\n"
