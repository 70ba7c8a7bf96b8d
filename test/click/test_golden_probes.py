"""Probes that an earlier release stored, in test/golden/, are answered as they were then."""

import pytest

from golden_folders import of_kind, recorded_near
from reference import keys, opt, spreading
from test_golden import OLD, damaged, stored, through
from test_spread_reference import essence

pytestmark = pytest.mark.parametrize("name", of_kind("probes"))


def test_a_host_answers_the_stored_request_with_the_stored_reply(engine, folder):
    (request,), (reply,) = stored(folder, "request"), stored(folder, "reply")
    at_s = f"PathDestination(s, FROM r1, {OLD})"
    (expected,), _ = through(engine, folder, at_s, [damaged(reply), reply])

    at_d = f"""PathDestination(d, FROM r1, {OLD}) -> probe :: PathProbe(d) -> Discard;
        Idle -> PathSource(d) -> Discard; probe[1]"""
    sent, _ = through(engine, folder, at_d, [damaged(request), request])
    assert [packet for packet in sent if spreading.Probe.parse(packet).is_reply] == [expected]


def test_the_reference_answers_alike(folder, name):
    s, d = (keys.load(folder / f"{node}.keys") for node in "sd")
    arrival = {"previous": "r1", "now_ms": recorded_near(name) * 1000}
    (request,) = opt.destination(d, stored(folder, "request"), **arrival)
    (reply,) = opt.destination(s, stored(folder, "reply"), **arrival)
    probe = spreading.Probe.parse(request)
    assert essence(bytes(probe)) == essence(request)
    assert [essence(bytes(one)) for one in spreading.replies(d, probe)] == [essence(reply)]
