"""DRKey's messages of wire version 2 that an earlier release stored, in test/golden/.

A host forgets the RSA key pair of a set-up. So no later run can finish a source's side of one, nor
the destination's side of Figure 2. Records, seals and key pairs are random, so their bytes differ.
"""

import pytest

from golden_folders import copy_of, of_kind, stamped_at_ms, version_2
from harness import dump, read_capture, run, write_capture
from reference import drkey, drkey_audit, keys, opt
from reference.drkey_messages import Kind, Message, Parts, split_records
from reference.wire import CONTROL_PROTOCOL, Packet
from test_drkey import SOON
from test_golden import OLD, damaged, infos, stored, through

FIGURE_1 = version_2("opt-drkey")
FIGURE_2 = version_2("opt-extended-drkey")
AUDIT = version_2("opt-retroactive-audit")
LINKS = [("s", "r1", "r2"), ("r1", "r2", "d")]  # each router, between its neighbours
SOURCE = f"[1]k :: DRKeySource(s, {OLD}, RETRY 60s); Idle -> k -> Discard; k[1] -> Discard; k[2]"


def is_message(packet):
    return Packet.parse(packet).protocol == CONTROL_PROTOCOL


def data_in(packets):
    return [packet for packet in packets if not is_message(packet)]


def messages_in(packets, *kinds):
    return [p for p in packets if is_message(p) and Message.parse(p).kind in kinds]


def outline(packets):
    """All but the random parts: the data packets, and each message's size and header.

    A router's records may overtake the burst that they answer, so messages are in no order."""
    messages = [(len(p), Packet.parse(p).body[:32]) for p in packets if is_message(p)]
    return data_in(packets), sorted(messages)


def sent_at(message):
    return int.from_bytes(Packet.parse(message).body[24:32])


def keys_of(folder, node):
    return keys.load(folder / f"{node}.keys")


def destination(output):
    """Its delivered packets, or else its "replies"."""
    chain = f"""k :: DRKeyDestination(d, {OLD}, RETRY 60s) -> d :: OPTDestination(d, {OLD});
        k[1] -> Discard;"""
    if output == "replies":
        return f"{chain} d -> Discard; k[2]"
    return f"{chain} k[2] -> Discard; d"


def test_every_kind_of_message_is_stored(tmp_path):
    kinds = set()
    for name in of_kind("drkey"):
        folder = copy_of(name, tmp_path)
        packets = stored(folder, "d") + stored(folder, "back")
        kinds |= {Message.parse(packet).kind for packet in packets if is_message(packet)}
    assert kinds == set(Kind)


@pytest.mark.parametrize("name", of_kind("drkey"))
def test_each_router_sends_what_is_stored(engine, folder):
    for _, node, following in LINKS:
        mtu = 1280 if node == "r2" else 1500
        chain = f"OPTVerify({node}, {OLD}) -> DRKeyRouter({node}, {OLD}, MTU {mtu})"
        sent, _ = through(engine, folder, chain, stored(folder, node))
        assert outline(sent) == outline(stored(folder, following))


@pytest.mark.parametrize("name", of_kind("drkey"))
def test_each_router_of_the_reference_sends_what_is_stored(folder, name):
    for previous, node, following in LINKS:
        held = keys_of(folder, node)
        arriving, leaving = stored(folder, node), stored(folder, following)
        data = data_in(arriving)
        now = stamped_at_ms(name, data[0])
        assert opt.router(held, data, previous=previous, now_ms=now) == data_in(leaving)
        (request,) = messages_in(arriving, Kind.REQUEST)
        sent = drkey.router(held, request, sent_at(request), mtu=1280 if node == "r2" else 1500)
        assert outline(sent[:1]) == outline(messages_in(leaving, Kind.REQUEST))


@pytest.mark.parametrize("name", of_kind("drkey"))
def test_a_router_rejects_a_damaged_request(engine, folder):
    (request,) = messages_in(stored(folder, "r1"), Kind.REQUEST)
    in_signature = 450
    altered = damaged(request[:in_signature]) + request[in_signature:]
    chain = f"k :: DRKeyRouter(r1, {OLD})"
    sent, readings = through(engine, folder, chain, [altered], handlers=["k.control_drop_details"])
    assert (sent, readings.table("k.control_drop_details")) == ([], {"bad proof": 1})


@pytest.mark.parametrize("name", [FIGURE_1])
def test_the_stored_request_sets_up_the_session_of_the_stored_data(engine, folder):
    arriving = stored(folder, "d")
    assert through(engine, folder, destination("data"), arriving)[0] == stored(folder, "s")
    replies, _ = through(engine, folder, destination("replies"), arriving)
    assert outline(replies) == outline(stored(folder, "back"))


@pytest.mark.parametrize("name", [FIGURE_1, AUDIT])
def test_the_stored_reply_has_the_keys_of_the_stored_records(folder):
    reference = drkey.Destination(keys_of(folder, "d"))
    for message in messages_in(stored(folder, "d"), Kind.REQUEST, Kind.RECORDS):
        reference.receive(message, sent_at(message))
    (reply,) = messages_in(stored(folder, "back"), Kind.KEYS)
    opened = source_view(folder, reply).unseal("keys", Message.parse(reply).body, 3 * 16)
    assert opened == b"".join(reference.session_keys)


def source_view(folder, message):
    source = keys_of(folder, "s")
    exchange = Message.parse(message).exchange(source, sent_at(message))
    return Parts(source, exchange, [source.id(node) for node in source.paths[0].nodes])


@pytest.mark.parametrize("name", [FIGURE_2])
def test_the_destination_answers_the_stored_offer(engine, folder):
    (offer,) = messages_in(stored(folder, "d"), Kind.OFFER)
    answers, _ = through(engine, folder, destination("replies"), [damaged(offer), offer])
    assert outline(answers) == outline(messages_in(stored(folder, "back"), Kind.ANSWER))


@pytest.mark.parametrize("name", [FIGURE_2])
def test_the_stored_answer_and_keys_come_from_the_nodes_of_the_path(folder):
    (answer,) = messages_in(stored(folder, "back"), Kind.ANSWER)
    (request,) = messages_in(stored(folder, "r1"), Kind.REQUEST)
    assert Message.parse(request).body == Message.parse(answer).body
    assert drkey.Request.check(keys_of(folder, "r1"), Message.parse(request), sent_at(request)).pk_d

    replies = messages_in(stored(folder, "back"), Kind.KEYS)
    records = split_records(b"".join(Message.parse(reply).body for reply in replies))
    assert [tuple(record[:2]) for record in records] == [(1, 0), (2, 0), (3, 0)]
    for record in records:
        source_view(folder, answer).check_certificate(record[-160:-64], record[0])


def findings_in(folder, result):
    """As the source of the stored query reads them."""
    (query,) = messages_in(stored(folder, "d"), Kind.QUERY)
    challenge = drkey_audit.read_query(keys_of(folder, "d"), query, sent_at(query))
    return drkey_audit.read_result(keys_of(folder, "s"), result, challenge, sent_at(result))


@pytest.mark.parametrize("name", [AUDIT])
def test_the_stored_audit_finds_the_same_again(engine, folder):
    """The stored request stands in for the answer to today's ask."""
    arriving = stored(folder, "d")
    write_capture(folder / "first.pcap", data_in(arriving) + messages_in(arriving, Kind.QUERY))
    write_capture(folder / "later.pcap", messages_in(arriving, Kind.RECORDS, Kind.REQUEST))
    graph = f"""{infos(folder)} FromDump(first.pcap) -> {destination("replies")}
        -> Counter(COUNT_CALL 1 stop) -> Counter(COUNT_CALL 3 stop) -> {dump("out")};
        later :: FromDump(later.pcap, ACTIVE false) -> k;"""
    run(engine, graph, steps=[SOON, "write later.active true", SOON], cwd=folder)
    replies = read_capture(folder / "out.pcap")
    assert [Message.parse(reply).kind for reply in replies] == [Kind.ASK, Kind.KEYS, Kind.RESULT]
    expected = drkey_audit.Findings(on_path=3, deviated=2, too_late=0, runs=[(0, 1)])
    assert findings_in(folder, replies[-1]) == expected
    assert findings_in(folder, stored(folder, "back")[-1]) == expected


@pytest.mark.parametrize("name", [AUDIT])
def test_the_source_opens_the_stored_ask_and_result(engine, folder):
    """A result whose seal opens, but which is of no audit of this run, is a replay."""
    ask, result = messages_in(stored(folder, "back"), Kind.ASK, Kind.RESULT)
    messages = [damaged(ask), ask, damaged(result), result]
    sent, readings = through(engine, folder, SOURCE, messages, handlers=["k.control_drop_details"])
    assert [Message.parse(message).kind for message in sent] == [Kind.REQUEST]
    assert readings.table("k.control_drop_details") == {"bad proof": 2, "replay": 1}
