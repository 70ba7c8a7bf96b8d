"""A set-up that an earlier release stored, in test/golden/, works with this one."""

import pytest

from golden_folders import NODES, copy_of
from reference.wire import CONTROL_PROTOCOL, Packet
from test_golden import OLD, stored, through


@pytest.mark.parametrize("start", NODES[1:])
def test_a_stored_request_sets_up_the_session_of_the_stored_data(engine, tmp_path, start):
    """Records are encrypted at random, so the proof is that the destination gets the keys."""
    folder = copy_of("opt-drkey", tmp_path)
    packets = stored(folder, start)
    assert Packet.parse(packets[0]).protocol == CONTROL_PROTOCOL
    routers = NODES[NODES.index(start) : -1]
    chain = "".join(f"OPTVerify({r}, {OLD}) -> DRKeyRouter({r}, {OLD}) -> " for r in routers)
    chain += f"""k :: DRKeyDestination(d, {OLD}); k[1] -> Discard; k[2] -> replies :: Counter
        -> Discard; k -> OPTDestination(d, {OLD})"""
    delivered, readings = through(engine, folder, chain, packets, handlers=["replies.count"])
    assert (delivered, readings["replies.count"]) == (stored(folder, "s"), 1)
