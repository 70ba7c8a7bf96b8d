"""Weights, distances and demands, in each format that can have them."""

import json

import networkx as nx
import pytest

import pathval
from command import call, result

# By hops, a goes straight to d. By weight it goes by b or c, and by distance by c.
LINKS = [
    ("a", "d", {"weight": 0.5, "dist": 900}),
    ("a", "b", {"weight": 0.1, "dist": 400}),
    ("b", "d", {"weight": 0.2, "dist": 400}),
    ("a", "c", {"weight": 0.15, "dist": 100}),
    ("c", "d", {"weight": 0.15, "dist": 200}),
]


def write_json(graph, file):
    nodes = [{"id": node, **data} for node, data in graph.nodes(data=True)]
    links = [{"source": a, "target": b, **data} for a, b, data in graph.edges(data=True)]
    file.write_text(json.dumps({"graph": graph.graph, "nodes": nodes, "links": links}))


every_format = pytest.mark.parametrize("write", [nx.write_graphml, nx.write_gml, write_json])


def saved(folder, graph, write):
    write(graph, folder / "graph")
    return folder / "graph"


def paths(file, *options):
    answer = result("run", file, "--scheme=none", "--count=1", "--routing=ecmp", *options)
    return sorted("".join(path) for path in answer["paths"])


@every_format
@pytest.mark.parametrize(
    ("metric", "expected"), [("hops", ["ad"]), ("weight", ["abd", "acd"]), ("distance", ["acd"])]
)
def test_paths_go_by_the_metric(tmp_path, write, metric, expected):
    file = saved(tmp_path, nx.Graph(LINKS), write)
    assert paths(file, "--from=a", "--to=d", "--metric", metric) == expected


@every_format
def test_two_named_hosts_keep_their_path_and_many_flows_go_by_weight(tmp_path, write):
    file = saved(tmp_path, nx.Graph(LINKS), write)
    assert paths(file, "--from=a", "--to=d") == ["ad"]
    assert "--metric weight" in call("run", file, "--scheme=none", "--from=a", "--to=d")[2]
    assert {"abd", "acd", "ad"} & set(paths(file, "--flows=12")) == {"abd", "acd"}


def test_our_own_format_goes_by_its_weights(tmp_path):
    text = 'version = 2\nlinks = ["a b d"]\nflow = {from = "a", to = "d"}\n'
    (tmp_path / "net").write_text(text + 'link = {between = "a d", weight = 3}')
    assert paths(tmp_path / "net") == ["abd"]


@every_format
def test_coordinates_give_the_distance(tmp_path, write):
    graph = nx.Graph([("London", "Paris"), ("Paris", "Nowhere")])
    graph.nodes["London"].update(Latitude=51.5074, Longitude=-0.1278)
    graph.nodes["Paris"].update(Latitude=48.8566, Longitude=2.3522)
    topology = pathval.load(saved(tmp_path, graph, write))
    assert topology.link("London", "Paris").distance == pytest.approx(343.6, abs=0.5)
    assert topology.link("Paris", "Nowhere").distance is None


@every_format
@pytest.mark.parametrize("value", ["heavy", -1, float("inf"), float("nan"), ""])
def test_a_value_of_no_use_counts_as_missing(tmp_path, write, value):
    graph = nx.Graph([("a", "b", {"weight": value, "dist": value})])
    link = pathval.load(saved(tmp_path, graph, write)).link("a", "b")
    assert (link.weight, link.distance) == (None, None)


def test_a_distance_that_cannot_be_in_km_is_no_delay(tmp_path):
    graph = nx.Graph([("a", "b", {"distance": 350_000})])
    assert pathval.load(saved(tmp_path, graph, write_json)).link("a", "b").distance is None


def test_demands_in_json(tmp_path):
    matrix = {"a": {"d": 30, "a": 5, "b": 0, "gone": 5}, "c": {"b": "10"}, "d": 7}
    file = saved(tmp_path, nx.Graph(LINKS, demands=matrix), write_json)
    assert pathval.load(file).demands == {("a", "d"): 30, ("c", "b"): 10}
    rows = pathval.run(file, scheme="none", demands=9, rate=100, by_flow=True)
    assert [row["sent"] for row in rows] == [150, 50]


SNDLIB = """<network xmlns="http://sndlib.zib.de/network"><networkStructure>
<nodes coordinatesType="%s">
  <node id="a"><coordinates><x>0</x><y>0</y></coordinates></node>
  <node id="b"><coordinates><x>0</x><y>9</y></coordinates></node></nodes>
<links><link id="1"><source>a</source><target>b</target></link></links></networkStructure>
<demands><demand><source>b</source><target>a</target><demandValue> 2.5 </demandValue></demand>
</demands></network>"""


@pytest.mark.parametrize(
    ("kind", "distance"), [("geographical", pytest.approx(1000.8, abs=0.1)), ("pixel", None)]
)
def test_sndlib_has_demands_and_may_have_places(tmp_path, kind, distance):
    (tmp_path / "net").write_text(SNDLIB % kind)
    topology = pathval.load(tmp_path / "net")
    assert (topology.demands, topology.link("a", "b").distance) == ({("b", "a"): 2.5}, distance)
