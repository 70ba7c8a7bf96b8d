"""pathval run, and what all commands share."""

import re
from xml.etree import ElementTree

import pytest

import pathval
from command import (
    FAT_TREE,
    LINE,
    call,
    complaint,
    every_engine,
    every_scheme,
    output,
    rejections,
    result,
)
from harness import ROOT, SCHEMES, table
from profiles import profile_of

TABLE_ROWS = {
    "--skip=r2": "r2 is skipped",
    "--reorder=r1": "r1 and r2 are swapped",
    "--alter=r1": "the payload is altered after r1",
    "--drop=r1": "packets are dropped after r1",
    "--replay=r1": "packets are replayed after r1",
}
RING = """version = 1
links = ["a b c d e a"]
flow = [{from = "a", to = "c"}, {from = "b", to = "d"},
        {from = "b", to = "a"}, {from = "a", to = "b"}]
"""


def nodes_of(run):
    return {node["node"]: node for node in run["nodes"]}


@every_engine
@every_scheme
def test_each_fault_is_rejected_as_the_table_says(engine, scheme):
    count = 64 if profile_of(scheme).marks_at_random else 8  # so that some show the fault
    options = [f"--count={count}", "--scheme", scheme, "--engine", engine]
    for fault, row in TABLE_ROWS.items():
        (run,) = result("run", LINE, fault, *options)["runs"]
        assert rejections(run) == table(scheme)[row].removesuffix(", in part"), fault
        arriving = {"--drop=r1": 0, "--replay=r1": 2 * count}.get(fault, count)
        assert (run["sent"], run["delivered"] + run["rejected"]) == (count, arriving), fault


@every_engine
def test_a_fat_tree_runs_under_every_scheme(engine):
    answer = result("run", FAT_TREE, "--scheme=all", "--count=12", "--control", "--engine", engine)
    assert [len(path) for path in answer["paths"]] == [7] * 4 + [5] * 2
    assert [(run["scheme"], run["delivered"], run["rejected"]) for run in answer["runs"]] == [
        (scheme, 24, 0) for scheme in SCHEMES
    ]
    cores = nodes_of(answer["runs"][0])
    assert [cores[f"core{i}"]["forwarded"] for i in range(4)] == [3] * 4


@every_engine
def test_a_host_can_be_a_router_too(engine, tmp_path):
    (tmp_path / "ring").write_text(RING)
    options = ["--scheme=all", "--count=3", "--control", "--engine", engine]
    runs = result("run", tmp_path / "ring", *options)["runs"]
    for run in runs:
        seen = {n["node"]: (n["sent"], n["forwarded"], n["delivered"]) for n in run["nodes"]}
        assert seen == {"a": (6, 0, 3), "b": (6, 3, 3), "c": (0, 3, 3), "d": (0, 0, 3)}, run[
            "scheme"
        ]
    assert nodes_of(runs[0])["b"]["control_messages"] == 6


def test_the_table_says_where_and_why():
    text = output("run", LINE, "--scheme=OPT", "--skip=r2")
    assert re.search(r"^r3 +- +- +- +200 bad proof$", text, re.MULTILINE)
    assert "suspects: r1 or r2" in text and "leaves out processor time" in text
    assert "sent 200, delivered 0, rejected 200" in text


def test_json_keeps_its_members():
    answer = result("run", LINE, "--scheme=opt", "--skip=r2", "--engine=miniclick")
    (run,) = answer.pop("runs")
    assert (answer["engine"], answer["paths"]) == ("miniclick", [["s", "r1", "r2", "r3", "d"]])
    assert run.pop("nodes")[3] == {
        "node": "r3",
        "sent": 0,
        "forwarded": 0,
        "delivered": 0,
        "rejected": {"bad proof": 200},
        "rejected_from": {"r2": 200},
        "tampered": 0,
        "header_bytes": 0,
        "control_messages": 0,
        "findings": [],
    }
    released = {"scheme": "opt", "sent": 200, "delivered": 0, "rejected": 200, "header_bytes": 128}
    assert {member: run[member] for member in released} == released


def test_an_insecure_scheme_gets_a_warning(tmp_path):
    for command in (["run", "--count=1"], ["generate", "--mtu=9000", "--out", tmp_path]):
        status, _, warning = call(*command, LINE, "--scheme=atomos-paper")
        assert (status, warning.count("\n"), "forge" in warning) == (0, 1, True)


def test_a_trace_shows_what_no_rejection_does():
    assert "trace: s r2 r1 r3 d" in output("run", LINE, "--scheme=mask-trace", "--reorder=r1")


def test_a_session_without_packets_has_no_trace(tmp_path):
    flows = '[{from = "c", to = "r"}, {from = "a", to = "c"}]'
    (tmp_path / "net").write_text(f'version = 1\nlinks = "a r b c"\nflow = {flows}')
    (run,) = result("run", tmp_path / "net", "--scheme=mask-trace")["runs"]
    assert nodes_of(run)["c"]["findings"] == ["trace: a r b c"]


def test_mask_notices_drops():
    faults = ["--drop=r1", "--probability=0.5", "--count=30000", "--length=10"]
    assert "epochs with lost or replayed packets" in output("run", LINE, "--scheme=mask", *faults)


def test_a_probability_spares_some_packets():
    (run,) = result("run", LINE, "--scheme=opt", "--alter=r1", "--probability=.5")["runs"]
    assert 0 < nodes_of(run)["r1"]["tampered"] == run["rejected"] == 200 - run["delivered"] < 200


def test_tuning_reaches_the_scheme():
    def lost(group):
        faults = ["--drop=r1", "--probability=0.3"]
        return rejections(result("run", LINE, "--scheme=symphony", group, *faults)["runs"][0])

    assert (lost("--tune=group=1"), lost("--tune=GROUP=8")) == (
        "not caught",
        "r2: incomplete group",
    )


@every_engine
def test_packets_must_fit_the_topologys_mtu(engine, tmp_path):
    (tmp_path / "net").write_text("mtu = 1100\n" + LINE.read_text())
    command = ["run", tmp_path / "net", "--scheme=opt", "--engine", engine]

    def rejected(*options):
        return rejections(result(*command, *options)["runs"][0])

    room = 1100 - 128 - 28
    assert rejected() == rejected(f"--length={room}") == "not caught"
    assert rejected(f"--length={room + 1}") == rejected("--length=9000") == "s: too big"
    assert rejected("--length=9000", "--mtu=9156") == "not caught"
    assert f"leaves room for --length {room}" in call(*command, "--length=9000")[2]


def test_long_packets_without_an_mtu_get_a_warning():
    status, out, warning = call("run", LINE, "--scheme=opt", "--length=1345")
    assert status == 0
    assert "delivered 200" in out
    assert "up to 1501 bytes, too many for Ethernet" in warning
    assert call("run", LINE, "--scheme=opt", "--length=1344")[2] == ""


def test_the_picture_marks_rejections(tmp_path):
    output("run", FAT_TREE, "--scheme=opt", "--skip=core1", "--draw", tmp_path / "net.svg")
    texts = list(ElementTree.parse(tmp_path / "net.svg").iterfind(".//{*}text"))
    assert [text.text for text in texts if "#c1121f" in text.get("style")] == [
        "agg6",
        "50 bad proof",
    ]
    assert {"core1", "skip", "h9", "suspect"} < {text.text for text in texts}
    (rings,) = ElementTree.parse(tmp_path / "net.svg").iterfind(".//{*}g[@id='suspects']")
    assert len(rings.findall(".//{*}use")) == 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("--scheme=otp", "unknown scheme 'otp'"),
        ("--scheme=opt --skip=s", "not a router on any path"),
        ("--scheme=opt --skip=r9", "unknown node 'r9'"),
        ("--scheme=opt --drop=d --from=s --to=r2", "no path goes through that node"),
        ("--scheme=opt --skip=r1 --drop=r1", "cannot both skip and drop"),
        ("--scheme=opt --reorder=r3", "no router follows it"),
        ("--scheme=opt --probability=0.5", "--probability goes with"),
        ("--scheme=opt --drop=r1 --probability=nan", "a number from 0 to 1"),
        ("--scheme=opt --count=0", "a whole number from 1"),
        ("--scheme=opt --from=s", "both --from and --to"),
        ("--scheme=opt --tune=GROUP=1);Discard(", "a keyword and one word"),
        ("--scheme=opt --tune=GROUP", "as in GROUP=16, not 'GROUP' "),
        ("--scheme=opt --tune=SEED=1", "SEED is not for tuning"),
        ("--scheme=opt --tune=GRUOP=4", "GRUOP"),
        ("--scheme=icing --tune=PAYLOAD=never", "leave PAYLOAD out"),
        ("--scheme=symphony --tune=GROUP=0", "GROUP must be from 1 to"),
        ("--scheme=all --draw=a.svg", "--draw shows one scheme"),
        ("--scheme=opt --draw=a.gif", "ends in .svg"),
        ("--scheme=opt --draw=no/such/a.svg", "there is no folder no/such"),
        ("", "required: --scheme"),
    ],
)
def test_a_bad_command_line_gets_its_cause_named(arguments, cause):
    assert cause in complaint("run", LINE, *arguments.split())


def test_a_missing_file_is_named():
    assert "no.toml: No such file" in complaint("run", "no.toml", "--scheme=opt")


def test_a_missing_build_is_named(monkeypatch, tmp_path):
    monkeypatch.setenv("PATHVAL_BUILD", str(tmp_path))
    assert "build them with tools/quickstart" in complaint("schemes")


def test_comparing_goes_on_past_a_scheme_that_refuses():
    status, out, err = call("run", LINE, "--scheme=all", "--tune=GROUP=17", "--count=1")
    assert (status, "symphony-pr" in err, "symphony-pr" in out) == (1, True, False)
    assert re.search(r"^mask +1 +1 .* 56 +0 +0 +none$", out, re.MULTILINE)


def test_each_scheme_that_refuses_gets_a_line():
    status, _, err = call("run", LINE, "--scheme=all", "--tune=HASH=keyed", "--count=1")
    *refusals, summary = [line for line in err.splitlines() if "keyed" in line or "run" in line]
    assert status == 1
    assert len(refusals) > 1
    assert all(line.count("there is no HASH keyed") == 1 for line in refusals)
    assert f"{len(refusals)} of the {len(refusals) + 1} schemes could not run" in summary


def test_the_version_is_the_packages():
    assert f"[pathval], [{pathval.__version__}]" in (ROOT / "configure.ac").read_text()


def test_schemes_describes_one():
    rows = [" ".join(line.split()) for line in output("schemes", "MASK").splitlines()]
    assert any(row.startswith("PathInfo EPOCH 1 to 32768 4096 ") for row in rows)
    assert any(row.startswith("router key_misses read ") for row in rows)
    assert result("schemes", "mask")["traits"]["payload_modes"] == ["never"]
    assert "mask" in complaint("schemes", "maks")
