"""MASK's analysis and evaluation, sections V-B and VI."""

from itertools import product

from pathval.reproduce import srv6
from pathval.reproduce.bench import Bench
from pathval.reproduce.findings import NOT_MEASURED, Claim, Finding, Plot, Row, Study, span, steady
from pathval.reproduce.line import SHORT_PAYLOAD, Line

STUDY = Study(
    "mask",
    "MASK",
    "Fu, Li, Zhu, Wang, Yao, Guo, Du and Xu, MASK: Practical Source and Path Verification Based on "
    "Multi-AS-Key, IEEE/ACM Transactions on Networking, 2022. Its routers were P4 switches, and "
    "its hosts a virtual machine on a Core i5-6200U.",
)

SCHEMES = {"OPT": "opt", "EPIC": "epic", "MASK": "mask"}
PPV, PPV_BYTES = f"PPV{NOT_MEASURED}", 64
OVER_SRV6 = "MASK over SRv6"
PATHS = (
    "The paper leaves the path to the network beneath, so the verdicts on size are for MASK over "
    "SRv6, whose segment list is not counted. Over plain IP the header lists the path itself."
)
EXTRA = "The header has an 8-byte prefix, a timestamp and the source's id, beyond the paper's 24."


@STUDY.experiment("table-2", "Table II: overhead, against OPT, PPV and EPIC")
def overhead(bench: Bench) -> Finding:
    stated = {"OPT": {5: 148, 10: 228}, "EPIC": {5: 49, 10: 74}}
    cases = list(product(SCHEMES, (5, 10)))
    costs = bench.costs([Line(SCHEMES[name], n, (SHORT_PAYLOAD,), "never") for name, n in cases])
    cost = dict(zip(cases, costs, strict=True))
    rows: list[Row] = [
        {
            "scheme": name,
            "hops": n,
            "bytes": cost[name, n].added,
            "paper's bytes": stated.get(name, {}).get(n),
            "router ns": cost[name, n].router,
        }
        for name, n in cases
    ]
    size = {n: srv6.weigh(bench.engine, n) for n in (5, 10)}
    rows += [{"scheme": OVER_SRV6, "hops": n, "bytes": size[n], "paper's bytes": 24} for n in size]
    rows += [{"scheme": PPV, "hops": n, "paper's bytes": PPV_BYTES} for n in (5, 10)]
    others = [(name, n) for name, n in cases if name != "MASK"]
    sizes = list(size.values())
    bytes_share = [size[n] / cost[name, n].added for name, n in others]
    time_share = [cost["MASK", n].router / cost[name, n].router for name, n in others]
    return Finding(
        f"PAYLOAD never, {SHORT_PAYLOAD}-byte payloads, MAC aes. {PATHS}",
        rows,
        [
            "Bytes: OPT 16n + 68, PPV 64, EPIC 5n + 24, MASK 24.",
            "MACs on a path: OPT 2n, PPV 4, EPIC n, MASK n. Only MASK derives no key for a packet.",
        ],
        [
            Claim("MASK's header is constant.", len(set(sizes)) == 1, span(sizes, "bytes"), EXTRA),
            Claim(
                "It is at most half of OPT's and EPIC's.",
                max(bytes_share) <= 0.5,
                f"{span(bytes_share)} of theirs",
                EXTRA,
            ),
            Claim(
                "MASK's router computes less than OPT's and EPIC's.",
                max(time_share) < 1,
                f"it takes {span(time_share)} of their time",
                "On AES instructions, deriving a key costs about as much as finding a stored one, "
                "and MASK's router must also read the path from the packet.",
            ),
        ],
    )


@STUDY.experiment("table-4", "Table IV: goodput ratio")
def goodput_ratio(bench: Bench) -> Finding:
    lengths = (2, 3, 4, 5, 6, 10)
    stated = {
        "OPT": (90.91, 89.61, 88.34, 87.11, 85.91, 81.43),
        "EPIC": (96.71, 96.25, 95.79, 95.33, 94.88, 93.11),
        OVER_SRV6: (97.66,) * len(lengths),
    }

    def percent(header: float) -> float:
        return 100 * 1000 / (1000 + header)

    ratio = {
        (name, n): percent(bench.added(Line(scheme, n)))
        for (name, scheme), n in product(SCHEMES.items(), lengths)
    }
    ratio |= {(OVER_SRV6, n): percent(srv6.weigh(bench.engine, n)) for n in lengths}
    rows: list[Row] = [
        {
            "scheme": name,
            "hops": n,
            "goodput ratio, %": value,
            "paper's %": stated[name][lengths.index(n)] if name in stated else None,
        }
        for (name, n), value in ratio.items()
    ]
    rows += [
        {"scheme": PPV, "hops": n, "goodput ratio, %": percent(PPV_BYTES), "paper's %": 93.98}
        for n in lengths
    ]
    own = [ratio[OVER_SRV6, n] for n in lengths]
    leads = [ratio[OVER_SRV6, n] - ratio[name, n] for name, n in product(("OPT", "EPIC"), lengths)]
    return Finding(
        f"1,000 bytes of payload, over those and the measured header. {PATHS}",
        rows,
        ["At 5 hops: OPT 87.11%, PPV 93.98%, EPIC 95.33% and MASK 97.66%."],
        [
            Claim("MASK keeps 97.66% at any length.", min(own) >= 97.66, span(own, "%"), EXTRA),
            Claim(
                "Its ratio is above OPT's and EPIC's.",
                min(leads) > 0,
                f"it leads by {span(leads)} points",
                EXTRA,
            ),
        ],
        [Plot("hops", "goodput ratio, %", "scheme")],
    )


@STUDY.experiment("table-5", "Table V: time at the end hosts")
def end_hosts(bench: Bench) -> Finding:
    size, stated = 1024, {5: 5.125, 10: 10.125}
    cases = list(product(("2em", "siphash", "aes"), stated))
    costs = bench.costs([Line("mask", n, (size,), tuning=f"MAC {mac}") for mac, n in cases])
    cost = dict(zip(cases, costs, strict=True))
    slowest = max(max(cost["2em", n].source, cost["2em", n].destination) for n in stated)
    return Finding(
        f"{size:,}-byte payloads, which both hosts authenticate; the paper's totals leave out the "
        "payload's hash. The verdicts are for MAC 2em, the paper's.",
        [
            {
                "MAC": mac,
                "hops": n,
                "source, µs": cost[mac, n].source / 1000,
                "paper's source": stated[n] if mac == "2em" else None,
                "destination, µs": cost[mac, n].destination / 1000,
                "paper's destination": 0.125 if mac == "2em" else None,
            }
            for mac, n in cases
        ],
        ["The totals are sums: 0.125 µs for a SipHash, and at the source 1 µs for each of n 2EMs."],
        [
            Claim(
                "A host supports more than 1 Gbit/s of 1,024-byte packets.",
                8 * size / slowest > 1,
                f"{8 * size / slowest:.1f} Gbit/s, modelled from the slower host's time",
                "2EM is made for switch hardware, and is slow in software.",
            ),
            steady(
                "The destination's time does not depend on the path's length.",
                [cost["2em", n].destination / 1000 for n in stated],
                "µs",
            ),
        ],
    )
