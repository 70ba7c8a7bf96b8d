"""OPT's evaluation, section 7."""

from itertools import product

from pathval.reproduce import drkey
from pathval.reproduce.bench import Bench
from pathval.reproduce.findings import SIZES, Claim, Finding, Plot, Row, Study, span, steady
from pathval.reproduce.line import Cost, Line
from pathval.reproduce.meter import IP_HEADER

STUDY = Study(
    "opt",
    "OPT",
    "Kim, Basescu, Jia, Lee, Hu and Perrig, Lightweight Source Authentication and Path Validation, "
    "SIGCOMM 2014. Its router had two 8-core Xeon E5-2680 at 2.7 GHz, and 40 Gbit/s of links.",
)

SCHEMES = {"opt": "OPT", "icing": "ICING"}
HOPS = (2, 4, 8, 10)
PAYLOADS = (20, 256, 576, 768, 1024)
LINE_RATE = 40
ETHERNET = 14 + 20  # its header, and the overhead of the paper's footnote 4
TABLE_3 = {
    "source": {2: 621, 4: 609, 8: 628},
    "router": {2: 381, 4: 381, 8: 381},
    "destination": {2: 3820, 4: 5520, 8: 14814},
}
PERCENT_GOODPUT = {  # section 7.5, at 2 and at 10 hops
    ("opt", 256): {2: 64.7, 10: 49.0},
    ("icing", 256): {2: 64.5, 10: 34.9},
    ("opt", 1024): {2: 88.1, 10: 79.3},
    ("icing", 1024): {2: 87.9, 10: 68.2},
}


@STUDY.experiment("table-3", "Table 3: latency of DRKey's set-up")
def set_up_latency(bench: Bench) -> Finding:
    set_ups = 3 if bench.quick else 9
    times = {hops: drkey.time_set_up(bench.engine, hops, set_ups) for hops in (2, 4, 8)}
    at = {node: [times[hops][node] for hops in times] for node in TABLE_3}
    return Finding(
        f"The DRKey elements, with RSA-2048 and Ed25519; the median of {set_ups} set-ups. The "
        "source's time is for its request and the reply; its RSA key pair is made beforehand.",
        [
            {"node": node, "hops": hops, "µs": times[hops][node], "paper's µs": stated}
            for node, by_hops in TABLE_3.items()
            for hops, stated in by_hops.items()
        ],
        ["Table 3 gives one latency for a router, whatever the path's length."],
        [
            steady("A router's latency does not depend on the path's length.", at["router"], "µs"),
            steady(
                "At the source, a longer path is hardly noticeable.",
                at["source"],
                "µs",
                "The source's request lists the path, and the reply has a key for each router. A "
                "set-up is also timed once after a pause, with cold caches, so it is noisy.",
            ),
            Claim(
                "The destination's latency grows with the path, by an RSA decryption a hop.",
                at["destination"] == sorted(at["destination"]),
                span(at["destination"], "µs"),
            ),
        ],
        [Plot("hops", "µs", "node", log=True)],
    )


def _throughput(cost: Cost) -> float:
    return min(LINE_RATE, 8 * (cost.packet + ETHERNET) / cost.router)


def _goodput_ratio(payload: float, packet: float) -> float:
    return payload / (packet + ETHERNET)


@STUDY.experiment("figure-6", "Figure 6: throughput and goodput, against ICING")
def forwarding(bench: Bench) -> Finding:
    cases = list(product(SCHEMES, HOPS, PAYLOADS))
    costs = bench.costs([Line(scheme, hops, (size,)) for scheme, hops, size in cases])
    cost = dict(zip(cases, costs, strict=True))
    rate = {case: _throughput(cost[case]) for case in cases}
    good = {c: rate[c] * _goodput_ratio(cost[c].payload, cost[c].packet) for c in cases}
    rows: list[Row] = [
        {
            "scheme": SCHEMES[case[0]],
            "hops": case[1],
            "payload bytes": case[2],
            "packet bytes": cost[case].packet,
            "router ns": cost[case].router,
            "modelled throughput, Gbit/s": rate[case],
            "modelled goodput, Gbit/s": good[case],
        }
        for case in cases
    ]
    settings = list(product(HOPS, PAYLOADS))
    leads = [good["opt", *setting] / good["icing", *setting] for setting in settings]
    gains = [rate["opt", *setting] - rate["icing", *setting] for setting in settings]
    large = [rate["opt", hops, size] for hops, size in settings if size > min(PAYLOADS)]
    icing = (
        "The paper puts ICING's loss down to looking up keys in a table of 9,841. Here a router "
        "has only its path's keys, and looks them up once for a burst. With large payloads, both "
        "schemes spend most of their time hashing."
    )
    return Finding(
        "PAYLOAD always. The rates are modelled, since no link is involved: the measured packet "
        f"and {ETHERNET} bytes for Ethernet, over one core's measured time at a router, up to "
        f"{LINE_RATE} Gbit/s. Both schemes have an IP header here; the paper's ICING has none.",
        rows,
        [
            "OPT's throughput is close to 40 Gbit/s for all path lengths, except at 20 bytes.",
            "OPT forwards as much as 10 Gbit/s more than ICING.",
        ],
        [
            Claim(
                "OPT outperforms ICING at every size and path length.",
                min(leads) > 1,
                f"its goodput is {span(leads)} times ICING's",
                icing,
            ),
            Claim(
                "OPT's throughput is close to 40 Gbit/s from 256 bytes up.",
                min(large) >= 0.9 * LINE_RATE,
                f"{span(large, 'Gbit/s')}; 90% of the line rate counts as close",
                "This is one core, which hashes every payload. The paper's router had 16.",
            ),
            Claim(
                "OPT's lead over ICING reaches 10 Gbit/s.",
                max(gains) >= 10,
                f"at most {max(gains):.1f} Gbit/s",
                f"This is one core, of the paper's 16. {icing}",
            ),
        ],
        [
            Plot("payload bytes", "modelled throughput, Gbit/s", "scheme", "hops"),
            Plot("payload bytes", "modelled goodput, Gbit/s", "scheme", "hops"),
        ],
    )


@STUDY.experiment("figure-7", "Figure 7: goodput ratio by path length")
def goodput_ratio(bench: Bench) -> Finding:
    percent = {
        (scheme, size, hops): 100
        * _goodput_ratio(size, IP_HEADER + size + bench.added(Line(scheme, hops, (size,))))
        for scheme, size in PERCENT_GOODPUT
        for hops in range(2, 11)
    }

    def decline(scheme: str, size: int) -> float:
        return 100 * (1 - percent[scheme, size, 10] / percent[scheme, size, 2]) / 8

    return Finding(
        f"The payload's share of the measured packet and {ETHERNET} bytes for Ethernet.",
        [
            {
                "scheme": SCHEMES[scheme],
                "payload bytes": size,
                "hops": hops,
                "goodput ratio, %": ratio,
                "paper's %": PERCENT_GOODPUT[scheme, size].get(hops),
            }
            for (scheme, size, hops), ratio in percent.items()
        ],
        [
            "At 256 bytes, from 2 to 10 hops: OPT 64.7% to 49.0%, or 3.03% a hop; "
            "ICING 64.5% to 34.9%, or 5.74% a hop.",
            "At 1,024 bytes: OPT 88.1% to 79.3%, or 1.25% a hop; "
            "ICING 87.9% to 68.2%, or 2.80% a hop.",
        ],
        [
            Claim(
                f"At {size:,} bytes, OPT's ratio falls more slowly than ICING's.",
                decline("opt", size) < decline("icing", size),
                f"{decline('opt', size):.2f}% against {decline('icing', size):.2f}% a hop",
                SIZES,
            )
            for size in (256, 1024)
        ],
        [Plot("hops", "goodput ratio, %", "scheme", "payload bytes")],
    )
