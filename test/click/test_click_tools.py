"""Click's own tools on our elements, from the build folder: click-check and click-devirtualize."""

import re
import subprocess
from itertools import product
from xml.etree import ElementTree

import pytest

from harness import ROOT, traffic
from pathval.running import counters
from pathval.running.engines import find_engines

REQUIRE = 'require(package "pathval");'
SOURCES = {path.stem: path.read_text() for path in (ROOT / "elements").rglob("*.cc")}


@pytest.fixture(params=["click", "fastclick"])
def engine(request):
    """miniclick has no tools."""
    found = find_engines()
    if request.param not in found:
        pytest.skip(f"{request.param} is not installed")
    return found[request.param]


def tool(engine, name, *arguments):
    command = [engine.program.with_name(name), *arguments]
    return subprocess.run(
        command, env=engine.environment(), capture_output=True, text=True, check=False
    )


def check(engine, graph):
    return tool(engine, "click-check", "--userlevel", "-e", REQUIRE + graph)


def mapped_elements(engine):
    entries = ElementTree.parse(engine.package_dir / "elementmap-pathval.xml").getroot()
    return {entry.get("name"): entry for entry in entries if entry.get("name")}


def declared(source, *macros):
    """The words in a source file's lines of these kinds, such as ELEMENT_REQUIRES."""
    lines = re.findall(rf"^(?:{'|'.join(macros)})\((.*)\)", SOURCES[source], re.MULTILINE)
    return set(" ".join(lines).split())


def test_the_map_has_every_element_with_its_requirements(engine):
    """Click's build leaves an element out, without a word, if nothing provides what it requires."""
    expected = {
        element: declared(source, "ELEMENT_REQUIRES")
        for source in SOURCES
        for element in declared(source, "EXPORT_ELEMENT")
    }
    assert expected == {
        name: set(entry.get("requires", "").split())
        for name, entry in mapped_elements(engine).items()
    }


def symbols(path, *options):
    command = ["nm", "--extern-only", "--format=just-symbols", *options, path]
    return set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())


def with_all_it_requires(source):
    wanted = declared(source, "ELEMENT_REQUIRES")
    sources = {source}
    for other in SOURCES:
        if wanted & declared(other, "EXPORT_ELEMENT", "ELEMENT_PROVIDES"):
            sources |= with_all_it_requires(other)
    return sources


def test_each_file_declares_all_that_it_links_with(engine):
    objects = {source: engine.package_dir / f"{source}.u.o" for source in SOURCES}
    defined = {source: symbols(path, "--defined-only") for source, path in objects.items()}
    ours = set().union(*defined.values())
    for source, path in objects.items():
        required = with_all_it_requires(source)
        available = set().union(*(defined[other] for other in required))
        assert (symbols(path, "--undefined-only") & ours) - available == set(), source
        assert any(declared(other, "ELEMENT_LIBS") for other in required), source


@pytest.mark.parametrize("name", sorted(path.name for path in (ROOT / "conf").glob("*.click")))
def test_click_check_passes_an_example(engine, name):
    result = tool(engine, "click-check", "--userlevel", ROOT / "conf" / name)
    assert result.returncode == 0, result.stderr
    assert "configuration OK in userlevel driver" in result.stderr
    assert "unknown element class" not in result.stderr


@pytest.mark.parametrize(
    ("graph", "complaint"),
    [
        ("Idle -> r :: OPTVerify(r1) -> Idle; r[1] -> Idle; r[2] -> Idle;", "too many outputs"),
        ("Idle -> r :: OPTVerify(r1) -> Idle; r[1] -> Unqueue -> Idle;", r"push output 1 .* pull"),
        ("Idle -> Queue -> MASKMark(r1) -> Queue -> Idle;", r"MASKMark.*(push|pull|mixed)"),
    ],
    ids=["no such port", "rejects are pushed", "nothing pulls"],
)
def test_click_check_finds_a_mistake(engine, graph, complaint):
    result = check(engine, graph)
    assert result.returncode != 0
    assert re.search(complaint, result.stderr), result.stderr


def test_click_check_knows_what_the_kernel_lacks(engine):
    graph = REQUIRE + "Idle -> DRKeyRouter(r1) -> Idle;"
    assert tool(engine, "click-check", "--linuxmodule", "-e", graph).returncode != 0
    assert tool(engine, "click-check", "--userlevel", "-e", graph).returncode == 0


def wired(name, element, feeders, drains):
    """An element with a chain of others at each input and each output."""
    lines = [f"{name} :: {element};"]
    lines += [f"{feeder} -> [{port}]{name};" for port, feeder in enumerate(feeders)]
    lines += [f"{name}[{port}] -> {drain};" for port, drain in enumerate(drains)]
    return "\n".join(lines)


def graph_of(cases):
    return "\n".join(wired(name, *case) for name, case in cases.items())


def blamed_in(result):
    return set(re.findall(r"case_\d+", result.stderr))


def refused_by_the_driver(engine, cases):
    """The driver reports one kind of mistake a run. The loose Counter stops it before keywords."""
    blamed = blamed_in(engine.run(["-e", f"{REQUIRE} {graph_of(cases)} Counter;"]))
    if not blamed:
        return set()
    rest = {name: case for name, case in cases.items() if name not in blamed}
    return blamed | refused_by_the_driver(engine, rest)


def assert_same_refusals(engine, wirings):
    cases = {f"case_{number}": wiring for number, wiring in enumerate(wirings)}
    refused = refused_by_the_driver(engine, cases)
    foreseen = blamed_in(check(engine, graph_of(cases)))
    assert 0 < len(refused) < len(cases)
    assert [cases[name] for name in refused ^ foreseen] == []


def test_click_check_and_the_driver_agree_on_the_number_of_ports(engine):
    for element in mapped_elements(engine):
        counts = product(range(4), range(6))
        cases = [(element, ["Idle"] * inputs, ["Idle"] * outputs) for inputs, outputs in counts]
        assert_same_refusals(engine, cases)


def some_port_count(allowed):
    """Two ports if the range allows it, since the second may differ from the first."""
    fewest, dash, most = allowed.partition("-")
    if dash and most != "1":
        return max(int(fewest), 2)
    return int(fewest)


def test_click_check_and_the_driver_agree_on_push_and_pull(engine):
    feeders = ["TimedSource", "Idle -> Queue"]
    drains = ["Queue -> Idle", "Unqueue -> Idle"]
    for element, entry in mapped_elements(engine).items():
        if entry.get("portcount") == "0/0":
            continue
        inputs, outputs = entry.get("portcount").split("/")
        outputs = outputs.replace("=", inputs)
        ways_in = product(feeders, repeat=some_port_count(inputs))
        ways_out = product(drains, repeat=some_port_count(outputs))
        assert_same_refusals(engine, list(product([element], ways_in, ways_out)))


# The Counters are there to be specialised on either side of our elements. Half the packets skip r1.
PATHS = {
    "push": "Counter -> s -> halves -> r1 -> r2 -> Counter -> d -> out; halves[1] -> r2;",
    "pull": """s -> halves -> r1 -> queue :: Queue; halves[1] -> queue;
        queue -> Counter -> r2 -> Counter -> d -> Counter -> Unqueue -> out;""",
}

# FastClick's tool specialises nothing without --replace, and with it miscompiles InfiniteSource.
OPTIONS = {"click": [], "fastclick": ["--replace", "-n", "InfiniteSource"]}


@pytest.mark.parametrize("path", PATHS)
def test_the_counters_are_the_same_after_click_devirtualize(engine, path, tmp_path):
    handlers = ["out.count"]
    handlers += [f"{e}.{name}" for e in ("s", "r1", "r2", "d") for name in counters.COUNTERS]
    (tmp_path / "plain").write_text(f"""{REQUIRE}
        net :: PathInfo(SCHEME opt, PATH s r1 r2 d);
        s :: PathSource(s); r1 :: OPTVerify(r1); r2 :: PathRouter(r2); d :: OPTDestination(d);
        halves :: RoundRobinSwitch;
        out :: Counter -> Discard;
        {traffic(100, burst=1)} -> {PATHS[path]}
        DriverManager(pause,
          label busy, wait 1ms, goto busy $(lt $(add $(out.count) $(r2.drops)) 100),
          {", ".join(counters.print_handlers(handlers))}, stop);""")
    files = [tmp_path / "plain", "--output", tmp_path / "special"]
    result = tool(engine, "click-devirtualize", *OPTIONS[engine.name], *files)
    assert result.returncode == 0, result.stderr
    assert "out :: Counter@@" in (tmp_path / "special").read_text()

    plain = counters.readings_of(engine, engine.run([tmp_path / "plain"]))
    special = counters.readings_of(engine, engine.run([tmp_path / "special"]))
    assert (plain["out.count"], plain["r2.drops"]) == (50, 50)
    assert special.values == plain.values
