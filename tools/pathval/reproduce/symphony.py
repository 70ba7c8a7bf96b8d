"""Symphony's evaluation, section VI."""

import math
from collections.abc import Mapping
from dataclasses import replace
from itertools import product
from statistics import mean, median

from pathval.reproduce import line as lines
from pathval.reproduce import threads
from pathval.reproduce.bench import Bench
from pathval.reproduce.findings import (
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
from pathval.reproduce.line import SHORT_PAYLOAD, Cost, Line
from pathval.reproduce.meter import IP_HEADER

STUDY = Study(
    "symphony",
    "Symphony",
    "He, Fu, Bu, Zhou, Miao and Ren, Symphony: Path Validation at Scale, NDSS 2024. It used DPDK "
    "on a Xeon E5-2630 v3 at 2.4 GHz, with a 10 Gbit/s link. m is the size of a group.",
)

GROUPS = (2, 4, 8, 16)
HOPS = (2, 4, 8, 12, 16)
VIDEO = (480, 1400, 1400)
TCP_IP = 52  # the headers that section VI-B counts
EPIC = "EPIC"
RATE_MODEL = (
    "PAYLOAD never. The rates are modelled, since no link is involved: the measured IP packet over "
    "the measured time at the path's slowest node, on one core, with no link to limit it."
)
TUNED_EPIC = (
    "The paper's EPIC takes 2.76 µs at a router, for what is a few AES blocks. Here it runs on the "
    "same kernels as Symphony, so there is little cryptography left to share among a group, while "
    "Symphony must still gather each packet into its group."
)
HASHING = (
    "Both schemes hash every payload at the source and the destination, and a group cannot share "
    "that. With the MACs on AES instructions, it is most of those nodes' time."
)
TABLE_VIII = {  # percent of throughput lost, at each of LOW_LOSSES
    EPIC: (0.10, 0.50, 1.00, 3.00, 5.00, 10.00),
    "Symphony, m = 2": (0.20, 1.00, 1.99, 5.91, 9.75, 19.00),
    "Symphony, m = 8": (0.80, 3.93, 7.73, 21.63, 33.66, 56.95),
}
LOW_LOSSES, HIGH_LOSSES = (0.1, 0.5, 1, 3, 5, 10), (10, 20, 30, 40, 45)


def _name(group: int, variant: str = "") -> str:
    return f"Symphony{variant}, m = {group}"


def _rivals(hops: int, payloads: tuple[int, ...] = (1000,)) -> dict[str, Line]:
    groups = {_name(m): Line("symphony", hops, payloads, "never", m) for m in GROUPS}
    return groups | {EPIC: Line("epic", hops, payloads)}


def _costs(bench: Bench, payloads: tuple[int, ...]) -> dict[tuple[str, int], Cost]:
    cases = {(name, n): line for n in HOPS for name, line in _rivals(n, payloads).items()}
    return dict(zip(cases, bench.costs(list(cases.values())), strict=True))


def _throughput(cost: Cost) -> float:
    return 8 * cost.packet / max(cost.source, cost.router, cost.destination)


def _goodput(cost: Cost) -> float:
    return _throughput(cost) * cost.payload / cost.packet


def _beats_epic(text: str, rates: Mapping[tuple[str, float], float], why: str) -> Claim:
    """The claim that Symphony's rate is above EPIC's wherever they are compared."""
    leads = [rate / rates[EPIC, x] for (name, x), rate in rates.items() if name != EPIC]
    return Claim(text, min(leads) > 1, f"{span(leads)} times EPIC's", why)


@STUDY.experiment("table-5", "Table V: proof size")
def proof_size(bench: Bench) -> Finding:
    stated = {  # at 8 and at 12 hops
        "ICING": (349, 517),
        "OPT": (180, 244),
        EPIC: (56, 76),
        _name(4): (64, 80),
        _name(8): (41, 49),
        _name(16): (30, 34),
    }
    size = {(name, n): bench.added(_with_older(n)[name]) for name, n in product(stated, (8, 12))}
    shares = [size[_name(m), n] / size["OPT", n] for m, n in product((4, 8, 16), (8, 12))]
    over_icing = [size[_name(m), n] / size["ICING", n] for m, n in product((4, 8, 16), (8, 12))]
    return Finding(
        f"The mean bytes that the source adds to the packets of a group. {SIZES} EPIC also has "
        "a SessionID here, in place of SCION's path.",
        [
            {"scheme": name, "hops": n, "bytes": added, "paper's bytes": stated[name][n == 12]}
            for (name, n), added in size.items()
        ],
        ["ICING 42n + 13, OPT 16n + 52, EPIC 5n + 16, Symphony (19m + 16n + 52) / m."],
        [
            Claim(
                "Symphony's proofs are shorter than OPT's and ICING's.",
                max(shares + over_icing) < 1,
                f"{span(shares)} of OPT's, and {span(over_icing)} of ICING's",
                SIZES,
            )
        ],
    )


def _with_older(hops: int) -> dict[str, Line]:
    return _rivals(hops) | {"OPT": Line("opt", hops), "ICING": Line("icing", hops)}


@STUDY.experiment("table-6", "Table VI: reassembly time")
def reassembly(bench: Bench) -> Finding:
    stated = dict(zip(GROUPS, (0.06, 0.13, 0.17, 0.29), strict=True))
    cases = [Line("symphony", 8, (SHORT_PAYLOAD,), "never", m, split=True) for m in GROUPS]
    costs = dict(zip(GROUPS, bench.costs(cases), strict=True))
    gather = {
        m: m * median(cost.times[f"{node}_grid"] for node in cost.line.routers) / 1000
        for m, cost in costs.items()
    }
    verify = {m: m * cost.router / 1000 for m, cost in costs.items()}
    shares = [gather[m] / verify[m] for m in GROUPS]
    return Finding(
        f"SymphonyAggregate and SymphonyVerify, timed apart; PAYLOAD never, {SHORT_PAYLOAD}-byte "
        "payloads, 8 hops. This is processor time. The paper's is the least upper bound on the "
        "time that a group takes to arrive.",
        [
            {
                "m": m,
                "reassembly, µs a group": gather[m],
                "paper's µs": stated[m],
                "validation, µs a group": verify[m],
            }
            for m in GROUPS
        ],
        ["It is much faster to reassemble a group than to validate it."],
        [
            Claim(
                "Reassembly is much faster than validation.",
                max(shares) <= 0.5,
                f"it takes {span(shares)} times as long; up to half counts as much faster",
                "Validation is two MACs for a whole group, on AES instructions. Reassembly must "
                "read and check every packet's headers.",
            )
        ],
    )


def _lossy_packets(bench: Bench) -> int:
    return 16_000 if bench.quick else 160_000


def _delivered(
    bench: Bench, rivals: Mapping[str, Line], losses: tuple[float, ...]
) -> dict[tuple[str, float], float]:
    return {
        (name, loss): lines.share_delivered(
            bench.engine,
            replace(line, payloads=(SHORT_PAYLOAD,)),
            loss / 100,
            _lossy_packets(bench),
        )
        for name, line in rivals.items()
        for loss in losses
    }


@STUDY.experiment("table-8", "Table VIII: throughput lost to packet loss")
def loss_reduction(bench: Bench) -> Finding:
    rivals = {name: _rivals(8)[name] for name in TABLE_VIII}
    count, share = _lossy_packets(bench), _delivered(bench, rivals, LOW_LOSSES)
    rows: list[Row] = []
    errors = []
    for name, line in rivals.items():
        for loss, stated in zip(LOW_LOSSES, TABLE_VIII[name], strict=True):
            lost, expected = 1 - share[name, loss], stated / 100
            groups = count / (line.group or 1)
            errors.append(abs(lost - expected) / math.sqrt(expected * (1 - expected) / groups))
            rows.append(
                {"scheme": name, "loss, %": loss, "undelivered, %": 100 * lost, "paper's %": stated}
            )
    return Finding(
        f"PAYLOAD never, 8 hops, {count:,} packets of {SHORT_PAYLOAD} bytes. PathTamper drops "
        "packets at random on the first link, and the destination counts what it accepts.",
        rows,
        ["The paper's values are Equation 8's: throughput falls to (1 - p)^m of itself."],
        [
            Claim(
                "A loss costs its whole group, as Equation 8 has it.",
                max(errors) <= 4,
                f"the largest difference is {max(errors):.1f} standard errors; up to 4 is chance",
                "Packets were lost or delivered in some way that the equation leaves out.",
            )
        ],
        [Plot("loss, %", "undelivered, %", "scheme")],
    )


@STUDY.experiment("figure-4", "Figure 4: goodput ratio")
def goodput_ratio(bench: Bench) -> Finding:
    percent = {
        (name, n): 100 * 1000 / (1000 + TCP_IP + bench.added(line))
        for n in HOPS
        for name, line in _with_older(n).items()
    }
    leads = [
        percent[_name(16), n] - max(percent[name, n] for name in (EPIC, "OPT", "ICING"))
        for n in HOPS
    ]
    longest = percent[_name(16), 16]
    return Finding(
        f"1,000-byte payloads, over those, the measured header and {TCP_IP} bytes for TCP and IP. "
        "EPIC's header is longer here than in the paper: see Table V.",
        [{"scheme": name, "hops": n, "goodput ratio, %": v} for (name, n), v in percent.items()],
        ["Without validation, 95.06%.", "Symphony with m = 16 has 91.72% at 16 hops."],
        [
            Claim(
                "Symphony with m = 16 has a higher ratio than EPIC, OPT and ICING.",
                min(leads) > 0,
                f"it leads by {span(leads)} points",
                SIZES,
            ),
            Claim("It keeps 91.72% at 16 hops.", longest >= 91.72, f"{longest:.2f}%", SIZES),
        ],
        [Plot("hops", "goodput ratio, %", "scheme")],
    )


@STUDY.experiment("figure-5", "Figure 5: construction time at the source")
def construction(bench: Bench) -> Finding:
    time = {case: cost.source for case, cost in _costs(bench, (1000,)).items()}
    saved = {m: 100 * mean(1 - time[_name(m), n] / time[EPIC, n] for n in HOPS) for m in GROUPS}
    return Finding(
        "1,000-byte payloads, which a source always hashes. It also copies a packet whose header "
        "does not fit in the headroom, which shows as a step where the header outgrows that.",
        [{"scheme": name, "hops": n, "ns a packet": ns} for (name, n), ns in time.items()],
        [
            "With m = 4: 0.85 µs at 2 hops, and 3.53 µs at 12.",
            "At 16 hops: 9.11 µs with m = 2, and 2.39 µs with m = 8.",
            "On average 39.51% less than EPIC with m = 2, and 93.78% less with m = 16.",
        ],
        [
            Claim(
                f"With m = {m}, construction takes {claimed}% less time than EPIC's.",
                saved[m] >= claimed,
                f"{abs(saved[m]):.1f}% {'less' if saved[m] > 0 else 'more'}, on average",
                HASHING,
            )
            for m, claimed in ((2, 39.51), (16, 93.78))
        ],
        [Plot("hops", "ns a packet", "scheme")],
    )


@STUDY.experiment("figure-6", "Figure 6: processing time at a router")
def processing(bench: Bench) -> Finding:
    never = _costs(bench, (SHORT_PAYLOAD,))
    always = bench.costs([Line("symphony", n, (1000,), "always", m) for n in HOPS for m in GROUPS])
    named = [(name, cost) for (name, _), cost in never.items()]
    named += [(_name(cost.line.group or 1), cost) for cost in always]
    time = {case: cost.router for case, cost in never.items()}
    return Finding(
        f"Reassembly included. PAYLOAD never has {SHORT_PAYLOAD}-byte payloads, which no router "
        "reads. The verdicts use it, since the paper's times cannot include a hash of 1,000 bytes "
        "and EPIC's routers make none. PAYLOAD always, which Theorem 2 needs, has 1,000 bytes.",
        [
            {
                "scheme": name,
                "PAYLOAD": cost.line.payload_setting,
                "hops": cost.line.hops,
                "ns a packet": cost.router,
            }
            for name, cost in named
        ],
        [
            "With m = 16: 0.13 to 0.15 µs as the path grows.",
            "At 12 hops: 0.69 µs with m = 2, and 0.22 µs with m = 8.",
            "At 16 hops: 0.73 µs with m = 2, 0.15 µs with m = 16, and 2.76 µs for EPIC.",
        ],
        [
            *(
                speedup(
                    f"With m = {m} and 16 hops, a router is {claimed:.2f} times as fast as EPIC's.",
                    claimed,
                    time[EPIC, 16],
                    time[_name(m), 16],
                    "ns",
                    TUNED_EPIC,
                )
                for m, claimed in ((2, 3.78), (16, 18.40))
            ),
            speedup(
                "At 16 hops, m = 16 is 4.87 times as fast as m = 2.",
                4.87,
                time[_name(2), 16],
                time[_name(16), 16],
                "ns",
                "A group shares only its MACs, which are cheap on AES instructions. Parsing and "
                "gathering a packet cost the same in a group of any size.",
            ),
            steady(
                "With m = 16, the path's length hardly matters.",
                [time[_name(16), n] for n in HOPS],
                "ns",
            ),
        ],
        [Plot("hops", "ns a packet", "scheme", "PAYLOAD")],
    )


def _rates(bench: Bench, goodput: bool, claimed: tuple[float, float], stated: list[str]) -> Finding:
    """Figures 7 and 8, which differ only in what they count."""
    what, rate_of = ("goodput", _goodput) if goodput else ("throughput", _throughput)
    rate = {
        (name, n, size): rate_of(cost)
        for size in (500, 1000)
        for (name, n), cost in _costs(bench, (size,)).items()
    }
    column = f"modelled {what}, Gbit/s"
    extremes = zip(claimed, ((2, 2, 500), (16, 16, 1000)), strict=True)
    return Finding(
        RATE_MODEL,
        [
            {"scheme": name, "payload bytes": size, "hops": n, column: value}
            for (name, n, size), value in rate.items()
        ],
        stated,
        [
            speedup(
                f"With m = {m}, {n} hops and {size:,} bytes, {what} is {factor} times EPIC's.",
                factor,
                rate[_name(m), n, size],
                rate[EPIC, n, size],
                "Gbit/s",
                HASHING,
            )
            for factor, (m, n, size) in extremes
        ],
        [Plot("hops", column, "scheme", "payload bytes")],
    )


@STUDY.experiment("figure-7", "Figure 7: throughput")
def throughput(bench: Bench) -> Finding:
    stated = [
        "At 2 hops with m = 4: 2.60 Gbit/s at 500 bytes, and 4.33 Gbit/s at 1,000.",
        "At 2 hops with m = 16 and 1,000 bytes: 9.19 Gbit/s.",
        "From 1.13 to 6.11 times EPIC's.",
    ]
    return _rates(bench, False, (1.13, 6.11), stated)


@STUDY.experiment("figure-8", "Figure 8: goodput")
def goodput(bench: Bench) -> Finding:
    return _rates(bench, True, (1.09, 6.56), ["From 1.09 to 6.56 times EPIC's."])


@STUDY.experiment("figure-9", "Figure 9: packets of mixed sizes")
def mixed_sizes(bench: Bench) -> Finding:
    cases = {(name, n): _rivals(n, VIDEO)[name] for name in (_name(4), EPIC) for n in HOPS}
    costs = dict(zip(cases, bench.costs(list(cases.values())), strict=True))
    return Finding(
        f"A third of the payloads have 480 bytes, and the rest 1,400. {RATE_MODEL}",
        [
            {
                "scheme": name,
                "hops": n,
                "mean payload bytes": cost.payload,
                "modelled throughput, Gbit/s": _throughput(cost),
                "modelled goodput, Gbit/s": _goodput(cost),
            }
            for (name, n), cost in costs.items()
        ],
        ["The text gives no values, and says that the trend is that of Figures 7 and 8."],
        [
            _beats_epic(
                "With mixed sizes too, Symphony's goodput is above EPIC's.",
                {case: _goodput(cost) for case, cost in costs.items()},
                HASHING,
            )
        ],
        [
            Plot("hops", "modelled throughput, Gbit/s", "scheme"),
            Plot("hops", "modelled goodput, Gbit/s", "scheme"),
        ],
    )


@STUDY.experiment("figure-10", "Figure 10: several cores")
def cores(bench: Bench) -> Finding:
    most = min(4, bench.need_threads())
    count = 16_000 if bench.quick else 64_000
    cases = product((500, 1000), GROUPS, range(1, most + 1))

    def gigabits(case: tuple[int, int, int]) -> float:
        size, m, n = case
        line = _rivals(4, (size,))[_name(m)]
        packet = IP_HEADER + size + bench.added(line)
        return threads.packet_rate(bench.engine, line, n, n, count) * packet * 8e-9

    rate = {case: median(runs) for case, runs in bench.interleave(cases, gigabits).items()}
    return Finding(
        f"PAYLOAD never, 4 hops, on 1 to {most} cores; the paper has up to 4. Each thread makes "
        "the packets of its own session and takes them through all five nodes, sharing the routers "
        "and the destination. So these rates are measured, but are not those of one node.",
        [
            {"scheme": _name(m), "payload bytes": size, "cores": n, "Gbit/s": value}
            for (size, m, n), value in rate.items()
        ],
        [
            "With m = 8 and 1,000 bytes: 5.68 Gbit/s on one core, 8.06 on two, and the link's 10 "
            "on three and four."
        ],
        [
            speedup(
                "With m = 8 and 1,000 bytes, two cores give 8.06 / 5.68 = 1.42 times one.",
                8.06 / 5.68,
                rate[1000, 8, 2],
                rate[1000, 8, 1],
                "Gbit/s",
                "Each session has its own grid of groups, so the threads should not wait for each "
                "other. Any other work on the machine takes from the second core.",
            )
        ],
        [Plot("cores", "Gbit/s", "scheme", "payload bytes")],
    )


def _rates_under_loss(
    bench: Bench, rivals: Mapping[str, Line], losses: tuple[float, ...]
) -> tuple[list[Row], dict[tuple[str, float], float]]:
    share = _delivered(bench, rivals, losses)
    costs = dict(zip(rivals, bench.costs(list(rivals.values())), strict=True))
    rate = {case: _throughput(costs[case[0]]) * share[case] for case in share}
    rows: list[Row] = [
        {
            "scheme": name,
            "loss, %": loss,
            "delivered, %": 100 * share[name, loss],
            "modelled throughput, Gbit/s": value,
        }
        for (name, loss), value in rate.items()
    ]
    return rows, rate


UNDER_LOSS = (
    "PAYLOAD never, 8 hops, 1,000 bytes. The rate is modelled as in Figure 7, from times without "
    "loss, and multiplied by the share that is really delivered when the first link loses packets."
)


@STUDY.experiment("figure-11", "Figure 11: throughput under loss")
def low_loss(bench: Bench) -> Finding:
    rivals = {name: _rivals(8)[name] for name in TABLE_VIII}
    rows, rate = _rates_under_loss(bench, rivals, LOW_LOSSES)
    return Finding(
        UNDER_LOSS,
        rows,
        [
            "A loss of 1% costs EPIC 0.01 Gbit/s, and Symphony 0.07 (m = 2) or 0.38 (m = 8).",
            "A loss of 5% costs them 5.01%, 11.59% and 33.75%.",
        ],
        [
            _beats_epic(
                "Though more sensitive to loss, Symphony's throughput stays above EPIC's.",
                rate,
                f"A loss costs a whole group, and Symphony has little lead to spend. {HASHING}",
            )
        ],
        [Plot("loss, %", "modelled throughput, Gbit/s", "scheme")],
    )


@STUDY.experiment("figure-12", "Figure 12: high loss, and packet reaggregation")
def high_loss(bench: Bench) -> Finding:
    rivals = {name: _rivals(8)[name] for name in TABLE_VIII}
    rivals |= {_name(m, "-PR"): Line("symphony-pr", 8, (1000,), "never", m) for m in (2, 8)}
    rows, rate = _rates_under_loss(bench, rivals, HIGH_LOSSES)

    def against_symphony(text: str, factor: float, m: int, loss: int) -> Claim:
        why = (
            "Reaggregation raises the share delivered from (1 - p)^m to 1 - p, by 1.8 times for "
            "m = 2 at 45%. The paper's Symphony loses more there than its own Equation 8 gives."
        )
        return speedup(
            text, factor, rate[_name(m, "-PR"), loss], rate[_name(m), loss], "Gbit/s", why
        )

    return Finding(
        f"{UNDER_LOSS} That leaves out a router's time to reaggregate, in Symphony-PR's favour.",
        rows,
        [
            "From 10% to 45% of loss, throughput falls by 36.51% for EPIC; by 98.21% and 97.19% "
            "for Symphony with m = 2 and 8; and by 84.93% and 80.01% for Symphony-PR."
        ],
        [
            against_symphony("With m = 8, Symphony-PR is ahead of Symphony at 20%.", 1, 8, 20),
            against_symphony("With m = 2, it is ahead at 30%.", 1, 2, 30),
            against_symphony("With m = 2, it gives 5.5 times Symphony's rate at 45%.", 5.5, 2, 45),
            against_symphony("With m = 8, it gives 5 times Symphony's rate at 45%.", 5, 8, 45),
        ],
        [Plot("loss, %", "modelled throughput, Gbit/s", "scheme")],
    )
