"""pathval reproduce --only dpdk. No test asserts a rate."""

import pytest

from command import result
from harness import needs_dpdk, needs_two_cores
from pathval.reproduce import memif
from pathval.reproduce.line import Line
from pathval.reproduce.meter import MeasurementError
from pathval.reproduce.studies.dpdk import router
from pathval.running.engines import find_engines


def test_without_dpdk_it_is_listed_as_not_run(tmp_path):
    answer = result("reproduce", "--only=dpdk", "--engine=miniclick", "--out", tmp_path)
    (experiment,) = answer["experiments"]
    assert "built with DPDK" in experiment["not_run"]


def test_the_router_has_the_dpdk_link_of_a_generated_node():
    """This much can be checked on a machine without DPDK."""
    *_, configuration = memif._router_arguments(memif.Setup(Line("opt", 2)), core=0)
    assert "elementclass Link { $device, $here, $there |" in configuration
    assert "FromDPDKDevice" in configuration


@needs_dpdk
@needs_two_cores
def test_the_frames_that_are_counted_have_the_header(tmp_path, monkeypatch):
    monkeypatch.setattr(router, "CASES", {"opt": router.CASES["opt"]})
    monkeypatch.setattr(router, "PAYLOADS", (8000,))
    (experiment,) = result("reproduce", "--quick", "--only=dpdk", "--out", tmp_path)["experiments"]
    assert experiment["engines"] == ["fastclick"]
    sizes = {}
    for row in experiment["rows"]:
        sizes[row["router"]] = round(1000 * row["frames, Gbit/s"] / row["Mpps"] / 8)
    assert sizes == {"plain forwarding": 14 + 20 + 8000, "opt": 14 + 20 + 192 + 8000}


class RejectsRepeats(Line):
    def router(self, node):
        return super().router(node, "REPLAY true")


class NeverChecks(Line):
    def router(self, node):
        return f"{node} :: PathTamper(none)" if node == "r1" else super().router(node)


@needs_dpdk
@needs_two_cores
def test_a_rate_is_refused_if_the_router_rejected_packets():
    with pytest.raises(MeasurementError, match="packets that the router rejected"):
        memif.router_rate(find_engines()["fastclick"], memif.Setup(RejectsRepeats("opt", 2)), 0.1)


@needs_dpdk
@needs_two_cores
def test_a_rate_is_refused_if_the_router_did_not_do_its_work():
    with pytest.raises(MeasurementError, match="reached the destination: 0, where"):
        memif.router_rate(find_engines()["fastclick"], memif.Setup(NeverChecks("opt", 3)), 0.1)
