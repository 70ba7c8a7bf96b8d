"""The cases for the public-key schemes, whose elements work in tasks, a few packets at a time."""

from cases import (
    PATIENT,
    SLOW_SCHEMES,
    SOURCE,
    all_passed,
    configuration,
    expect,
    repeat,
    until,
    write_case,
)
from harness import udp

INBOX = 1024


def line(scheme, source, group=8):
    return f"""net :: PathInfo(SCHEME {scheme}, PATH s r d, GROUP {group}); src :: {source}
        -> {SOURCE} -> r :: PathRouter(r, {PATIENT}) -> d :: PathDestination(d, {PATIENT})
        -> Discard;"""


def prepare_flood(folder, scheme):
    """One neighbour overfills its inbox before the router has a turn, and another then sends."""
    graph = f"""net :: PathInfo(SCHEME {scheme}, PATH s r d, PATH x r d, GROUP 8);
        r :: PathRouter(r, FROM x s, {PATIENT}) -> Discard; StaticThreadSched(r -1);
        {repeat(udp(), INBOX + 40, f"BURST {INBOX + 40}")} -> [0]r;
        {repeat(udp(), 8)} -> {SOURCE} -> [1]r;"""
    write_case(folder, graph, [until("r.held", INBOX + 8), "write r.flush"])
    expect(folder, {"r.count": 8, "r.drop_details": f"{INBOX}\tunprotected\n40\ttable full"})


def prepare_pull_chain(folder, scheme):
    """Each element's task pulls from one that has a task too."""
    graph = line(scheme, f"{repeat(udp(), 96)} -> Queue").replace("Discard", "Unqueue -> Discard")
    write_case(folder, graph, [until("d.count", 96)])
    expect(folder, all_passed("srd", 96))


def prepare_threads(folder, scheme):
    """Each packet changes threads twice."""
    graph = line(scheme, repeat(udp(), 200)) + "StaticThreadSched(src 0, s 0, r 1, d 0);"
    write_case(folder, graph, [until("d.count", 200)])
    expect(folder, all_passed("srd", 200))


def waiting_line(scheme):
    """Its routers have a task on a thread that never runs, so packets stay in their inboxes."""
    return line(scheme, repeat(udp(), 96)) + "StaticThreadSched(r -1, d -1);"


def prepare_swap(folder, scheme):
    """`run` swaps in `hotconfig`, whose tasks do run."""
    write_case(folder, waiting_line(scheme), [until("r.held", 96)])
    (folder / "hotconfig").write_text(configuration(line(scheme, "Idle"), [until("d.count", 96)]))
    expect(folder, all_passed("srd", 96))


def prepare_swap_without_neighbour(folder, scheme):
    """After the swap, the router has no input from the neighbour whose packets wait."""

    def router(neighbour):
        return f"""net :: PathInfo(SCHEME {scheme}, PATH s r d, PATH x r d);
            r :: PathRouter(r, FROM {neighbour}) -> Discard;"""

    graph = f"{router('x')} {repeat(udp(), 8)} -> r; StaticThreadSched(r -1);"
    write_case(folder, graph, [until("r.held", 8)])
    (folder / "hotconfig").write_text(configuration(f"{router('s')} Idle -> r;", []))
    expect(folder, {"r.held": 0, "r.drop_details": "8\twrong hop"})


def prepare_swap_of_inputs(folder, scheme):
    """Two inputs become one, whose inbox is too small for the packets of both."""

    def router(neighbours):
        return f"""net :: PathInfo(SCHEME {scheme}, PATH s r d); StaticThreadSched(r -1);
            r :: PathRouter(r, FROM {neighbours}) -> Discard;"""

    graph = f"{router('s s')} {repeat(udp(), INBOX)} -> [0]r; {repeat(udp(), 8)} -> [1]r;"
    write_case(folder, graph, [until("r.held", INBOX + 8)])
    (folder / "hotconfig").write_text(configuration(f"{router('s')} Idle -> r;", []))
    expect(folder, {"r.held": INBOX, "r.drop_details": "8\ttable full"})


def write_swap_with_half_a_batch(folder):
    """SwiftParade's router holds four short packets. After the swap, its task does not run, and
    a whole batch of long ones joins them. Once a long one is delivered, no short one is counted."""
    graph = line("swiftparade", repeat(udp(), 4))
    write_case(folder, graph, [until("r.held", 4), "wait 1s"])  # The wait lets r have its turn.

    sorter = """lengths :: CheckLength(500) -> gate :: Switch(0) -> in_order :: Counter -> Discard;
        lengths[1] -> Counter(COUNT_CALL 1 gate.switch -1) -> Discard"""
    graph = line("swiftparade", repeat(udp(size=1000), 8)).replace("Discard", sorter)
    steps = [until("s.count", 12), "wait 1s"]  # The wait lets the timers run.
    (folder / "hotconfig").write_text(configuration(graph + "StaticThreadSched(r -1);", steps))


def prepare_swap_with_a_batch(folder):
    """No timer checks the batch: it waits for a turn."""
    write_swap_with_half_a_batch(folder)
    expect(folder, {"r.count": 0, "r.held": 12})


def prepare_order_after_swap(folder):
    write_swap_with_half_a_batch(folder)
    (folder / "handler").write_text("net/flush\n")
    expect(folder, {**all_passed("srd", 12), "in_order.count": 4})


def prepare_flush(folder, scheme):
    """`run` writes to the handler that the file `handler` names."""
    write_case(folder, waiting_line(scheme), [until("r.held", 96)])
    (folder / "handler").write_text("net/flush\n")
    expect(folder, all_passed("srd", 96))


def prepare_endless_flush(folder, graph, first):
    """A packet goes round and round, from `laps` back to the element `first`. No task runs, so only
    the flush moves it. The switch `moved` shows that it did, and `again` that it gave up by itself,
    before the lap that would end the traffic."""
    loop = """laps :: Counter(COUNT_CALL 2 moved.switch 0)
        -> Counter(COUNT_CALL 1000 again.switch 1) -> again :: Switch(0); again[1] -> Discard;
        Idle -> moved :: Switch(-1) -> Discard;"""
    write_case(folder, f"{loop} {graph} again -> {first};", [until(f"{first}.held", 1)])
    (folder / "handler").write_text("net/flush\n")
    expect(folder, {"moved.switch": 0, "again.switch": 0})


def prepare_flush_of_a_ring(folder, scheme):
    """The destination delivers to the source."""
    graph = line(scheme, repeat(udp(), 1)).replace("Discard", "laps")
    prepare_endless_flush(folder, graph + "StaticThreadSched(s -1, r -1, d -1);", "s")


def prepare_flush_of_a_loop(folder, scheme):
    """What the router rejects comes back into its own inbox."""
    graph = f"""net :: PathInfo(SCHEME {scheme}, PATH s r d); StaticThreadSched(r -1);
        {repeat(udp(), 1)} -> r :: PathRouter(r) -> Discard; r[1] -> laps;"""
    prepare_endless_flush(folder, graph, "r")


def prepare_sharing(folder, scheme):
    """Work for 128 turns of the source, which Click would run without a break."""
    graph = f"""net :: PathInfo(SCHEME {scheme}, PATH s d, GROUP 1);
        {repeat(udp(), INBOX, f"BURST {INBOX}")} -> {SOURCE}
        -> Counter(COUNT_CALL {INBOX} last.active true) -> Discard;
        last :: {repeat(udp(), 1, "ACTIVE false")} -> Print("the turns are over") -> Discard;"""
    write_case(folder, graph)


def prepare(folder):
    for scheme in SLOW_SCHEMES:
        prepare_flood(folder / "counters" / f"{scheme}-flood", scheme)
        prepare_pull_chain(folder / "counters" / f"{scheme}-pull-chain", scheme)
        prepare_swap_without_neighbour(folder / "counters" / f"{scheme}-swap-neighbour", scheme)
        prepare_threads(folder / "counters" / f"{scheme}-threads", scheme)
        prepare_swap(folder / "counters" / f"{scheme}-swap", scheme)
        prepare_swap_of_inputs(folder / "counters" / f"{scheme}-swap-inputs", scheme)
        prepare_flush(folder / "counters" / f"{scheme}-flush", scheme)
        prepare_flush_of_a_ring(folder / "counters" / f"{scheme}-flush-ring", scheme)
        prepare_flush_of_a_loop(folder / "counters" / f"{scheme}-flush-loop", scheme)
        prepare_sharing(folder / "sharing" / scheme, scheme)
    if "swiftparade" in SLOW_SCHEMES:
        prepare_swap_with_a_batch(folder / "counters" / "swiftparade-swap-batch")
        prepare_order_after_swap(folder / "counters" / "swiftparade-swap-order")
