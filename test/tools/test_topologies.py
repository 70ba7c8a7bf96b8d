"""Topology files: what they mean, and what is said of bad ones."""

import json
import subprocess
from contextlib import suppress
from ipaddress import ip_interface
from itertools import permutations

import networkx as nx
import pytest
import topohub
from hypothesis import given, settings
from hypothesis import strategies as st

from command import GOLDEN, LINE, PROGRAM, call, complaint, every_engine, result
from harness import SCHEMES
from pathval import topology
from pathval.support.errors import PathvalError
from pathval.topology.addressing import host_addresses
from pathval.topology.model import NODE_NAME, Flow, Topology
from pathval.topology.network import plan
from pathval.topology.xml_formats import parse_xml

FLOW = '\n[[flow]]\nfrom = "s"\nto = "d"\n'
LINKS = 'version = 1\nlinks = ["s r d"]\n'

GML = """Creator "a test"
graph [
  node [ id 0 label "São Paulo" Internal 1 ]
  node [ id 1 label "None" ]
  node [ id 2 label "None" ]
  node [ id 3 label "Z&#252;rich, x) -> Discard; //" ]
  node [ id 4 label "Łódź" ]
  edge [ source 0 target 1 id "e0" ]
  edge [ source 0 target 1 id "e1" ]
  edge [ source 1 target 2 ]
  edge [ source 2 target 2 ]
  edge [ source 2 target 3 ]
  edge [ source 3 target 4 ]
]
"""
GRAPHML = """<?xml version="1.0" encoding="utf-8"?>
<graphml xmlns="http://graphml.graphdrawing.org/xmlns">
  <key attr.name="Internal" attr.type="int" for="node" id="d1"/>
  <key attr.name="label" attr.type="string" for="node" id="d2"/>
  <graph edgedefault="undirected">
    <node id="0"><data key="d1">1</data><data key="d2">São Paulo</data></node>
    <node id="1"><data key="d2">None</data></node>
    <node id="2"><data key="d2">None</data></node>
    <node id="3"><data key="d2">Zürich, x) -&gt; Discard; //</data></node>
    <node id="4"><data key="d2">Łódź</data></node>
    <edge source="0" target="1"/><edge source="0" target="1"/><edge source="1" target="2"/>
    <edge source="2" target="2"/><edge source="2" target="3"/><edge source="3" target="4"/>
  </graph>
</graphml>
"""
JSON = """{
  "directed": true, "graph": {"demands": {}},
  "nodes": [
    {"id": 0, "name": "São Paulo", "pos": [NaN, 1e999]},
    {"id": 1, "name": "None"},
    {"id": 2, "name": "None"},
    {"id": 3, "label": "Z\\u00fcrich, x) -> Discard; //"},
    {"id": 4, "name": "Łódź"}
  ],
  "edges": [
    {"source": 0, "target": 1}, {"source": 1, "target": 0}, {"source": 1, "target": 2},
    {"source": 2, "target": 2}, {"source": 3, "target": 2}, {"source": 3, "target": 4}
  ]
}
"""
GRAPHS = {"gml": GML, "graphml": GRAPHML, "json": JSON}


def saved(folder, content):
    file = folder / "my topology"
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return file


def meaning(file):
    found = topology.load(file)
    network = plan(found, found.flows)
    return {
        "mtu": found.mtu,
        "paths": [" ".join(path) for path in network.paths],
        "addresses": {host.name: [str(a) for a in host.addresses] for host in network.hosts},
        "devices": {name: node.devices for name, node in network.nodes.items()},
    }


def test_version_1_keeps_its_meaning():
    assert meaning(GOLDEN / "version-1.toml") == json.loads((GOLDEN / "version-1.json").read_text())


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: f"# café\n{text}".encode("cp1252"),
        lambda text: "\n\n" + text.replace("\n", " \n\n").replace("= ", "=\xa0"),
        lambda text: text.replace("flow", "Flow").replace("links", "LINKS").replace("ecmp", "ECMP"),
    ],
    ids=["crlf", "bom", "utf-16", "cp1252", "spacing", "letter case"],
)
def test_a_file_reads_the_same_however_it_is_saved(tmp_path, save):
    clean = GOLDEN / "version-1.toml"
    assert meaning(saved(tmp_path, save(clean.read_text()))) == meaning(clean)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("\n", "the file is empty"),
        ('links = ["s d"]', "'version' is missing"),
        ("version = 3\nfuture = true", "reads versions 1 to 2, not 3"),
        ("version = 1\nlinks = [", "bad TOML"),
        ("version = 1\nlinks = [“s d”]", "(at line 2, column 10): 'links = [“s d”]'"),
        ('version = 1\nlnks = ["s d"]', "unknown key 'lnks'; did you mean 'links'?"),
        (
            LINKS + FLOW + 'ruoting = "ecmp"',
            "flow 1: unknown key 'ruoting'; did you mean 'routing'",
        ),
        (LINKS + FLOW + 'routing = "fast"', "unknown routing 'fast'"),
        (LINKS + FLOW.replace('"d"', '"x"'), "flow 1: unknown node 'x'; choose from s, r, d"),
        (LINKS + FLOW.replace('"d"', '"s"'), "two different nodes"),
        (LINKS + FLOW + FLOW, "two flows run from s to d"),
        (LINKS + FLOW + 'paths = ["s r s r d"]', "visits s twice; remove the loop"),
        (LINKS + FLOW + 'paths = ["s d"]', "from s to d, which have no link"),
        (LINKS + FLOW + 'paths = ["s r"]', "does not run from s to d"),
        (LINKS, "has no flows; give --from and --to"),
        ('version = 1\nlinks = ["s r r d"]', "r is linked to itself"),
        ('version = 1\nlinks = ["s a", "b d"]' + FLOW, "no route from s to d"),
        ('version = 1\nlinks = ["s r", "R d"]', "r and R differ only in letter case"),
        ('version = 1\nlinks = [["s", "x) -> Discard;\\n"]]', r"'x) -> Discard;\n' cannot name"),
        ('version = 1\nlinks = ["s ../d"]', "'../d' cannot name a node"),
        ("version = 1\nlinks = [3]", "links: expected text in quotes, not 3"),
        (LINKS + "mtu = 10", "mtu: must be from 576"),
        (LINKS + '[node.s]\naddresses = ["10.0.0"]', "'10.0.0' is not an address"),
        (LINKS + '[node.s]\naddresses = ["fe80::1%$(id)"]', "is not an address"),
        (LINKS + '[node.s]\ndevices = { r = "a;reboot" }', "not the name of a network device"),
        (LINKS + '[node.s]\ndevices = { d = "eth0" }', "a device for d, but no link"),
        (
            LINKS + FLOW + '[node]\ns.addresses = "10.0.0.1/8"\nd.addresses = "10.0.0.2/8"',
            "s and d both have 10.0.0.0/8",
        ),
        (f'version = 1\nlinks = "s {" ".join(map(str, range(63)))} d"' + FLOW, "has 64 hops"),
        (GML.replace("target 4", "target 9"), "unknown node '9'"),
        (GRAPHML.replace('target="4"', 'target="9"'), "unknown node '9'"),
        (GRAPHML[:300], "bad GraphML"),
        (GML[:-3], "the file ends before its last ']'"),
        (GML + "]", "a ']' closes nothing, at line 15"),
        (GML.replace('"Łódź"', '"Łódź'), "a string has no end"),
        (GML.replace("id 4", "id 3"), "two nodes have the id '3'"),
        (GML.replace("id 4", ""), "has no 'id'"),
        (GML + GML, "there are 2 graphs"),
        (JSON[:-3], "bad JSON"),
        (JSON.replace('"target": 4', '"target": 9'), "unknown node '9'"),
        (JSON.replace('"target": 4', '"to": 4'), "needs a 'source' and a 'target'"),
        ('{"nodes": ["s"], "links": []}', "a node must be a JSON object, not 's'"),
        ('{"elements": {}}', "has a list of 'nodes'"),
        (b"\xd4\xc3\xb2\xa1\x02\x00", "not a text file"),
        (b" " * (topology.LARGEST_FILE + 1), "16 MiB at most"),
    ],
    ids=lambda value: value[-24:] if isinstance(value, str) else "bytes",
)
def test_a_bad_topology_gets_its_cause_named(tmp_path, text, cause):
    out = tmp_path / "out"
    assert cause in complaint("generate", saved(tmp_path, text), "--scheme=opt", "--out", out)
    assert not out.exists()


@pytest.mark.parametrize("start", ["links = ", '{"nodes": '], ids=["toml", "json"])
def test_endless_nesting_is_refused(tmp_path, start):
    """In a process of its own, since the reference's libraries raise the recursion limit."""
    command = [PROGRAM, "run", saved(tmp_path, start + "[" * 50_000), "--scheme=opt"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 1
    assert done.stderr.endswith(": brackets are nested too deeply\n")


@every_engine
@pytest.mark.parametrize("text", GRAPHS.values(), ids=GRAPHS)
def test_labels_become_names(tmp_path, engine, text):
    file = saved(tmp_path, "\ufeff" + text.replace("\n", "\r\n"))
    run = result("run", file, "--from=sao paulo", "--to=Łódź", "--scheme=opt", "--engine", engine)
    assert run["paths"] == [["Sao_Paulo", "None-1", "None-2", "Zurich_x_-_Discard", "Lodz"]]
    assert run["runs"][0]["delivered"] == 200


def test_an_ambiguous_label_lists_its_nodes(tmp_path):
    message = complaint("run", saved(tmp_path, GML), "--from=None", "--to=Lodz", "--scheme=opt")
    assert "2 nodes are labelled 'None'; choose from None-1, None-2" in message


@every_engine
def test_names_that_mean_something_to_click_stay_names(tmp_path, engine):
    names = ["input", "Discard", "FROM", "7", "a-b", "a.b", "a_b", "net", "TO"]
    file = saved(tmp_path, f'version = 1\nlinks = "{" ".join(names)}"')
    run = result("run", file, "--from=input", "--to=TO", "--scheme=opt", "--engine", engine)
    assert (run["paths"], run["runs"][0]["delivered"]) == ([names], 200)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.text("aA1-. é東/$", max_size=3) | st.just("a" * 70), min_size=1, max_size=12))
def test_any_labels_give_distinct_valid_names(labels):
    graph = nx.Graph()
    graph.add_nodes_from((i, {"label": label}) for i, label in enumerate(labels))
    names = list(parse_xml("".join(nx.generate_graphml(graph))).graph)
    assert len({name.lower() for name in names}) == len(labels)
    assert all(NODE_NAME.fullmatch(name) for name in names)


@pytest.mark.parametrize("text", [*GRAPHS.values(), LINE.read_text()], ids=[*GRAPHS, "toml"])
def test_a_file_with_a_piece_missing_is_read_or_refused(tmp_path, text):
    outcomes = []
    for start in range(0, len(text), 3):
        with suppress(PathvalError):
            outcomes.append(topology.load(saved(tmp_path, text[:start] + text[start + 5 :])))
    assert 0 < len(outcomes) < len(text) // 3


def test_equal_cost_paths_are_bounded(tmp_path):
    nx.write_gml(nx.convert_node_labels_to_integers(nx.grid_2d_graph(20, 20)), tmp_path / "grid")
    ends = ["--from=0", "--to=399", "--routing=ecmp", "--count=16"]
    status, out, err = call("run", tmp_path / "grid", *ends, "--scheme=opt", "--json")
    assert (status, len(json.loads(out)["paths"])) == (0, 16)
    assert "using the first 16 equal-cost paths" in err


def test_equal_cost_paths_are_those_of_networkx_in_its_order():
    grid = nx.relabel_nodes(nx.grid_2d_graph(3, 4), "n{0[0]}{0[1]}".format)
    flows = [Flow(a, b, "ecmp") for a, b in permutations(grid, 2)]
    for (a, b), paths in plan(Topology(grid), flows).flows.items():
        assert [list(path) for path in paths] == list(nx.all_shortest_paths(grid, a, b))


def test_hosts_beyond_the_numbered_prefixes_get_addresses_of_their_own():
    hosts = [str(number) for number in range(1 << 16)]
    given = {"0": [ip_interface("10.0.1.9"), ip_interface("100.64.0.1")]}
    found = host_addresses(Topology(addresses=given), hosts)
    assert [str(address) for address in found["1"]] == ["10.0.2.1/24", "fd00:2::1/64"]
    assert [str(address) for address in found[hosts[-1]]] == ["100.64.0.2/32", "fd01:1::1/64"]


def zoo_file(name, file):
    """A Topology Zoo network from topohub, in the Zoo's own shape: ids, and labels."""
    data, graph = topohub.get(f"topozoo/{name}"), nx.Graph()
    graph.add_nodes_from((node["id"], {"label": node["name"]}) for node in data["nodes"])
    graph.add_edges_from((edge["source"], edge["target"]) for edge in data["edges"])
    nx.write_graphml(graph, file)
    return file


@every_engine
def test_a_zoo_network_runs_under_every_scheme(tmp_path, engine):
    file = zoo_file("Abilene", tmp_path / "Abilene.graphml")
    ends = ["--from=Los Angeles", "--to=New York", "--count=9"]
    run = result("run", file, *ends, "--scheme=all", "--engine", engine)
    assert run["paths"] == [["Los_Angeles", "Houston", "Atlanta", "Washington_DC", "New_York"]]
    assert [(r["scheme"], r["delivered"]) for r in run["runs"]] == [(s, 9) for s in SCHEMES]
