"""SwiftParade's motivation and evaluation, sections 2.1 and 6."""

from collections.abc import Sequence
from itertools import product
from statistics import median

from pathval.reproduce import line as lines
from pathval.reproduce import multipath
from pathval.reproduce.bench import Bench, medians
from pathval.reproduce.findings import (
    NOT_MEASURED,
    SIZES,
    Claim,
    Finding,
    Plot,
    Row,
    Study,
    span,
    speedup,
    steady,
)
from pathval.reproduce.multipath import BURST, QUEUE, Fan

STUDY = Study(
    "swiftparade",
    "SwiftParade",
    "He, Bu, Huang, Pang, Gu and Ren, SwiftParade: Anti-burst Multipath Validation. It used DPDK "
    "on a Xeon Platinum 8369B at 3.5 GHz. These experiments run swiftparade-paper, the published "
    "arithmetic, which can be forged, at 1,024 bits. Atlas's times are from that other machine.",
)

OURS, ATLAS = "SwiftParade", f"Atlas{NOT_MEASURED}"
MTU = 1500
LENGTHS = (6, 8, 10, 12)
TIMED = (
    "PAYLOAD always, 1,000 bytes. The paths part at the source, and meet two hops before the "
    "destination, so a group has packets of all of them."
)
VERIFIED = f"{TIMED} The time is the destination's, which verifies and does not update."
HASHING = (
    "Whatever the group, each packet's payload is hashed here, and its proof multiplied into the "
    "group's. Atlas's time is quoted from another machine."
)
PER_ROUTE = (
    "A packet has passed only one route, so a node here raises each route's keys to the number of "
    "its packets in the group. The paper sums the proofs of all predecessors instead."
)


def _atlas_bytes(paths: int, hops: int, forks: int = 3) -> int:
    """Section 6.1's formula. With three diverging routers it gives the text's 1,610 and 1,234."""
    return 16 * (paths * (hops - 1) - (forks - 1)) + 18 * (paths + forks) + 36


def _added(bench: Bench, fan: Fan) -> float:
    return lines.weigh(bench.engine, fan.line, *fan.routes)


def _times(bench: Bench, fans: Sequence[Fan]) -> dict[Fan, dict[str, float]]:
    """Microseconds a packet."""
    runs = bench.interleave(fans, lambda fan: multipath.time_nodes(bench.engine, fan))
    return {fan: {node: ns / 1000 for node, ns in medians(runs[fan]).items()} for fan in fans}


@STUDY.experiment("table-3", "Table 3: size of the validation fields")
def field_size(bench: Bench) -> Finding:
    added, atlas = _added(bench, Fan(4, 6)), 418
    return Finding(
        "4 paths of 6 hops.",
        [
            {"scheme": OURS, "bytes": added, "paper's bytes": 406},
            {"scheme": ATLAS, "bytes": None, "paper's bytes": atlas},
        ],
        [
            "DataHash 16, SessionID 4, Timestamp 4, two sums of 63 and two residues of 128: 406.",
            "Atlas takes 418 bytes for 4 paths of 6 routers, 3 of them diverging. The paper's own "
            f"formula gives {_atlas_bytes(4, 6)}.",
        ],
        [
            Claim(
                "On 4 paths of 6 routers, the header is shorter than Atlas's 418 bytes.",
                added < atlas,
                f"{added:.0f} bytes",
                f"{SIZES} A packet also needs a 4-byte route number.",
            )
        ],
    )


@STUDY.experiment("figure-3", "Figure 3: proof size, against Atlas")
def proof_size(bench: Bench) -> Finding:
    added = {(m, n): _added(bench, Fan(m, n)) for m, n in product((2, 4, 8), (4, *LENGTHS))}
    rows: list[Row] = []
    for (m, n), size in added.items():
        rows.append({"scheme": OURS, "paths": m, "hops": n, "bytes": size})
        rows.append({"scheme": ATLAS, "paths": m, "hops": n, "bytes": _atlas_bytes(m, n)})
    sizes = list(added.values())
    return Finding(
        "Atlas is the paper's formula for m paths of n hops, 16(m(n - 1) - (k - 1)) + 18(m + k) "
        "+ 36, with k = 3 diverging routers.",
        rows,
        ["SwiftParade takes 406 bytes on any topology.", "Atlas takes 1,610 on 8 paths of 12."],
        [
            Claim(
                "The size depends on neither the number nor the length of the paths.",
                len(set(sizes)) == 1,
                span(sizes, "bytes"),
                SIZES,
            )
        ],
        [Plot("hops", "bytes", "scheme", "paths")],
    )


@STUDY.experiment("figure-4", "Figure 4: construction time")
def construction(bench: Bench) -> Finding:
    times = _times(bench, [Fan(m, n) for m, n in product((2, 6, 10), (6, 12))])
    rows: list[Row] = [
        {"scheme": f"{OURS}, {fan.paths} paths", "hops": fan.hops, "µs a packet": time["s"]}
        for fan, time in times.items()
    ]
    rows += [
        {"scheme": f"Atlas, 6 paths{NOT_MEASURED}", "hops": n, "µs a packet": quoted}
        for n, quoted in ((6, 58.95), (12, 200.19))
    ]
    return Finding(
        f"{TIMED} Groups of 300.",
        rows,
        [
            "SwiftParade takes 9.13 µs on any topology.",
            "Atlas takes 58.95 µs on 6 paths of 6 hops, and 200.19 µs on 6 of 12.",
        ],
        [
            steady("Construction time is constant.", [t["s"] for t in times.values()], "µs"),
            speedup(
                "It is below Atlas's quoted time, on 6 paths of 6 hops.",
                1,
                58.95,
                times[Fan(6, 6)]["s"],
                "µs",
                HASHING,
            ),
        ],
        [Plot("hops", "µs a packet", "scheme", log=True)],
    )


@STUDY.experiment("figure-5", "Figure 5: verification time by group size")
def by_group(bench: Bench) -> Finding:
    stated = {50: 5.04, 400: 2.49}
    times = _times(bench, [Fan(2, 4, group) for group in (50, 100, 200, 300, 400)])
    time = {fan.group: nodes["d"] for fan, nodes in times.items()}
    return Finding(
        f"{VERIFIED} 2 paths of 4 hops.",
        [
            {"scheme": OURS, "group": group, "µs a packet": value, "paper's µs": stated.get(group)}
            for group, value in time.items()
        ],
        ["5.04 µs in groups of 50, and 2.49 µs in groups of 400: 50.60% less."],
        [
            speedup(
                "Groups of 400 are 5.04 / 2.49 = 2.02 times as fast as groups of 50.",
                5.04 / 2.49,
                time[50],
                time[400],
                "µs",
                "A group shares its exponentiations, but each packet is hashed and multiplied in.",
            )
        ],
        [Plot("group", "µs a packet", "scheme")],
    )


@STUDY.experiment("figure-6", "Figure 6: verification time by number of paths")
def by_paths(bench: Bench) -> Finding:
    times = _times(bench, [Fan(paths, 10) for paths in (2, 4, 6, 8)])
    time = {fan.paths: nodes["d"] for fan, nodes in times.items()}
    return Finding(
        f"{VERIFIED} Paths of 10 hops, and groups of 300.",
        [{"scheme": OURS, "paths": m, "µs a packet": value} for m, value in time.items()],
        ["SwiftParade is 1.35 times as fast as Atlas. The text gives no time for Atlas here."],
        [steady("The number of paths does not matter.", list(time.values()), "µs", PER_ROUTE)],
        [Plot("paths", "µs a packet", "scheme")],
    )


@STUDY.experiment("figure-7", "Figure 7: verification time by path length")
def by_length(bench: Bench) -> Finding:
    times = _times(bench, [Fan(6, hops) for hops in LENGTHS])
    time = {fan.hops: nodes["d"] for fan, nodes in times.items()}
    atlas = {6: 1.94, 12: 1.94 * 1.8259}
    return Finding(
        f"{VERIFIED} 6 paths, and groups of 300.",
        [
            {"scheme": name, "hops": n, "µs a packet": value}
            for name, values in ((OURS, time), (ATLAS, atlas))
            for n, value in values.items()
        ],
        [
            "SwiftParade takes about 2.12 µs at any length.",
            "Atlas takes 1.94 µs at 6 hops, and 82.59% more at 12.",
        ],
        [
            steady("The paths' length does not matter.", list(time.values()), "µs"),
            speedup(
                "At 12 hops, it is 1.67 times as fast as Atlas's quoted time.",
                1.67,
                atlas[12],
                time[12],
                "µs",
                HASHING,
            ),
        ],
        [Plot("hops", "µs a packet", "scheme")],
    )


@STUDY.experiment("figure-8", "Figure 8: processing time for a byte of payload")
def per_byte(bench: Bench) -> Finding:
    nodes = {"s": "source", "r": "router", "d": "destination"}
    ours = {"s": 8.3, "r": 11.0, "d": 2.5}
    atlas = {
        (6, 12): {"r": 16.4},
        (8, 10): {"s": 1230, "r": 28.0, "d": 20.7},
        (12, 6): {"s": 390, "r": 11.3, "d": 7.3},
    }
    payload = MTU - round(_added(bench, Fan(2, 4)))
    times = _times(bench, [Fan(m, n, payload=payload) for m, n in atlas])
    time = {
        (fan.paths, fan.hops, node): 1000 * at[node] / payload
        for fan, at in times.items()
        for node in nodes
    }

    def against_atlas(node: str, m: int, n: int, claimed: float) -> Claim:
        text = (
            f"On {m} paths of {n} hops, the {nodes[node]} is {claimed} times as fast as Atlas's "
            "quoted time."
        )
        return speedup(text, claimed, atlas[m, n][node], time[m, n, node], "ns a byte", HASHING)

    rows: list[Row] = [
        {"scheme": name, "node": nodes[node], "topology": f"{m} paths of {n} hops", **values}
        for (m, n, node), value in time.items()
        for name, values in (
            (OURS, {"ns a byte": value, "paper's ns": ours[node]}),
            (ATLAS, {"ns a byte": atlas[m, n].get(node)}),
        )
        if values["ns a byte"] is not None
    ]
    return Finding(
        f"PAYLOAD always, and groups of 300. As in the paper, the payload is what the header "
        f"leaves of {MTU:,} bytes: {payload:,}.",
        rows,
        [
            "SwiftParade takes 0.0083 µs a byte at the source, 0.0110 at a router and 0.0025 at "
            "the destination, on any topology. The table has those of Atlas that the text gives."
        ],
        [
            against_atlas("s", 8, 10, 148.19),
            against_atlas("r", 8, 10, 2.54),  # 0.0280 over 0.0110
            against_atlas("d", 8, 10, 8.28),
            against_atlas("d", 12, 6, 2.92),
        ],
        [Plot("topology", "ns a byte", "scheme", "node", log=True, ranking=True)],
    )


@STUDY.experiment("queue", f"Section 2.1: bursts from several paths meet a queue of {QUEUE}")
def bursts(bench: Bench) -> Finding:
    bench.need_threads("Queue and threads")
    rate, groups, fan_outs = 10_000, (1, 5, 20, 100, 300), (2, 4, 6)
    fans = [Fan(paths, 4, group) for paths, group in product(fan_outs, groups)]
    runs = bench.interleave(fans, lambda fan: multipath.meet_queue(bench.engine, fan, rate))
    lost = {(f.paths, f.group): 100 * median(run["lost"] for run in runs[f]) for f in fans}

    def helps(paths: int) -> Claim:
        return Claim(
            f"On {paths} paths, groups of 300 lose fewer packets than verifying one at a time.",
            lost[paths, 300] < lost[paths, 1],
            f"{lost[paths, 300]:.1f}% against {lost[paths, 1]:.1f}%",
            "A router takes nothing from its queue while it verifies a group, or while the "
            "machine runs something else.",
        )

    return Finding(
        f"PAYLOAD always, 1,000 bytes. Each path sends about {BURST} packets, at a nominal "
        f"{rate:,} a second, into one Queue({QUEUE}) ahead of the router where they meet. One "
        "thread plays the links and another the router. The table has the rate that came about.",
        [
            {
                "paths": f"{fan.paths} paths",
                "group": fan.group,
                "lost, %": lost[fan.paths, fan.group],
                "arrivals a second": median(run["rate"] for run in runs[fan]),
            }
            for fan in fans
        ],
        [
            "The paper measures no loss. By its Equation 1, loss sets in when more packets arrive "
            "during one's processing than the queue holds, and sooner with more paths."
        ],
        [
            *map(helps, fan_outs),
            Claim(
                "One at a time, more paths lose more.",
                lost[6, 1] > lost[2, 1],
                f"{lost[6, 1]:.1f}% on 6 paths, and {lost[2, 1]:.1f}% on 2",
            ),
        ],
        [Plot("group", "lost, %", "paths", log_x=True)],
    )
