"""Atomos's proof sizes and evaluation, sections IV-F and VII."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import product
from statistics import median

from pathval.reproduce.bench import Bench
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
from pathval.reproduce.line import SHORT_PAYLOAD, Line

STUDY = Study(
    "atomos",
    "Atomos",
    "He, Bu, Li, Chida, Gu and Ren, Atomos: Constant-Size Path Validation Proof, IEEE TIFS 2020. "
    "It used Click on a Xeon 6146 at 3.2 GHz. These experiments run atomos-paper, the published "
    "arithmetic, which can be forged.",
)

LEVELS = {500: 56, 600: 62, 768: 66, 1024: 80, 2048: 112, 3072: 128, 8192: 192}  # by BITS
PROOF_BITS = {500: 843, 600: 955, 768: 1131, 1024: 1415, 2048: 2503, 3072: 3559, 8192: 8295}
CREATION = {500: 1.18, 600: 1.28, 768: 1.37, 1024: 1.42, 2048: 1.72, 3072: 2.54}  # Table IV, µs
LONGEST_ICING = 47
HEADER = (
    "The paper counts the proof alone. On the wire 44 bytes go ahead of it, for the prefix, "
    "SessionID, DataHash and Timestamp, and the header is padded to a multiple of 8 bytes."
)
TIMED = (
    f"The paper names no payload size; these have {SHORT_PAYLOAD} bytes, with PAYLOAD always. "
    "Atomos's nodes have precomputed their nonces, as in section IV-G."
)


def _atomos(bits: int, hops: int = 2) -> Line:
    tuning = f"BITS {bits}"
    return Line("atomos-paper", hops, (SHORT_PAYLOAD,), tuning=tuning, precomputed=True)


def _creation_times(bench: Bench, cases: Iterable[tuple[int, int]]) -> list[float]:
    """Microseconds, for each BITS and length. More packets at once keep the source's cache warm."""
    lines = [replace(_atomos(bits, hops), together=16) for bits, hops in cases]
    return [cost.source / 1000 for cost in bench.costs(lines)]


def _opt(hops: int) -> Line:
    return Line("opt", hops, (SHORT_PAYLOAD,))


def _size_row(bench: Bench, bits: int) -> dict[str, float]:
    return {
        "BITS": bits,
        "security level": LEVELS[bits],
        "header bytes": bench.added(_atomos(bits)),
        "paper's proof, bytes": math.ceil(PROOF_BITS[bits] / 8),
    }


def _overtaken(bench: Bench, bits: int, scheme: str) -> int | None:
    """The fewest hops at which the scheme's header is longer than Atomos's."""
    size = bench.added(_atomos(bits))
    longer = (n for n in range(1, LONGEST_ICING + 1) if bench.added(Line(scheme, n)) > size)
    return next(longer, None)


def _overtakes(bench: Bench, bits: int, scheme: str, claimed: int) -> Claim:
    hops = _overtaken(bench, bits, scheme)
    return Claim(
        f"At {bits:,} bits, {scheme.upper()}'s header is the longer from {claimed} hops.",
        hops is not None and hops <= claimed,
        f"from {hops} hops" if hops else f"not up to {LONGEST_ICING} hops",
        HEADER,
    )


@STUDY.experiment("table-2", "Table II: proof size by security level")
def proof_size(bench: Bench) -> Finding:
    sizes = [bench.added(_atomos(1024, hops)) for hops in (2, 8, 16, 20)]
    return Finding(
        f"{HEADER} The top size is 8,192 bits where the paper has 7,680.",
        [_size_row(bench, bits) for bits in (1024, 2048, 3072, 8192)],
        ["1,415, 2,503, 3,559 and 8,295 bits."],
        [
            Claim(
                "The proof's size does not depend on the path's length.",
                len(set(sizes)) == 1,
                f"{span(sizes, 'bytes')} from 2 to 20 hops, at 1,024 bits",
                SIZES,
            )
        ],
    )


@STUDY.experiment("table-3", "Table III: short keys, against ICING")
def short_keys(bench: Bench) -> Finding:
    stated = {500: 3, 600: 4, 768: 4, 1024: 5}
    return Finding(
        f"{HEADER} ICING's node names have 20 bytes at every level here; the paper shortens them.",
        [
            {
                **_size_row(bench, bits),
                "ICING is longer from, hops": _overtaken(bench, bits, "icing"),
                "paper's hops": hops,
            }
            for bits, hops in stated.items()
        ],
        [
            "843, 955, 1,131 and 1,415 bits.",
            "10,000 cores would break them in 42.3 minutes, 1.9 days, 30.1 days and 1,351 years"
            f"{NOT_MEASURED}.",
        ],
        [_overtakes(bench, bits, "icing", hops) for bits, hops in stated.items()],
    )


@STUDY.experiment("table-4", "Table IV: creation time by security level")
def creation(bench: Bench) -> Finding:
    time = dict(zip(CREATION, _creation_times(bench, product(CREATION, [2])), strict=True))
    by_length = _creation_times(bench, product([1024], (8, 16, 20)))
    return Finding(
        f"{TIMED} The path has 2 hops.",
        [
            {"security level": LEVELS[bits], "BITS": bits, "µs": time[bits], "paper's µs": stated}
            for bits, stated in CREATION.items()
        ],
        ["Creation is insensitive to the path's length, and grows with the security level."],
        [
            steady(
                "Creation time is the same for 8, 16 and 20 hops.",
                by_length,
                "µs",
                "The source's work is the same. But it is timed between the routers' much longer "
                "turns, which may push its code and data out of the cache.",
            ),
            Claim(
                "Creation takes longer at 128 bits of security than at 56.",
                time[3072] > time[500],
                f"{time[3072]:.2f} against {time[500]:.2f} µs",
            ),
        ],
    )


@STUDY.experiment("table-5", "Table V: creation time of OPT and OSV")
def rivals_creation(bench: Bench) -> Finding:
    stated = {16: (11.5, 14.0), 20: (13.2, 23.0)}
    opt = {
        n: c.source / 1000 for n, c in zip(stated, bench.costs([*map(_opt, stated)]), strict=True)
    }
    (atomos,) = _creation_times(bench, [(3072, 16)])
    return Finding(
        TIMED,
        [
            {
                "hops": n,
                "OPT, µs": opt[n],
                "paper's OPT, µs": their_opt,
                f"OSV, µs{NOT_MEASURED}": osv,
            }
            for n, (their_opt, osv) in stated.items()
        ],
        ["At 128 bits of security and 16 hops, Atomos takes 2.54 µs, OPT 11.5 and OSV 14.0."],
        [
            speedup(
                "At 16 hops, Atomos creates a proof 11.5 / 2.54 = 4.5 times as fast as OPT.",
                11.5 / 2.54,
                opt[16],
                atomos,
                "µs",
                "OPT's source makes two MACs a hop, which take tens of nanoseconds on AES "
                "instructions. Atomos's still has big integers to multiply and write out.",
            )
        ],
    )


def _rivals_by_node(bench: Bench, stated: Mapping[int, float], osv: float) -> Finding:
    """Tables VI and VII, which differ in the path's length."""
    hops = max(stated)
    opt, atomos = bench.costs([_opt(hops), _atomos(1024, hops)])
    nodes = {i: "d" if i == hops else f"r{i}" for i in stated}
    return Finding(
        f"{TIMED} The last node is the destination. Atomos has 1,024 bits.",
        [
            {
                "node": i,
                "OPT, µs": opt.times[node] / 1000,
                "paper's OPT, µs": stated[i],
                f"OSV, µs{NOT_MEASURED}": osv,
                "Atomos, µs": atomos.times[node] / 1000,
            }
            for i, node in nodes.items()
        ],
        ["Atomos needs about 60 µs at a node."],
        [
            speedup("OPT's router is faster than Atomos's.", 1, atomos.router, opt.router, "ns"),
            steady(
                "OPT's time does not depend on a router's position.",
                [opt.times[node] for node in nodes.values() if node != "d"],
                "ns",
            ),
        ],
    )


@STUDY.experiment("table-6", "Table VI: OPT and OSV at each node of 16 hops")
def sixteen_hops(bench: Bench) -> Finding:
    return _rivals_by_node(bench, {1: 5.06, 4: 4.57, 8: 4.79, 12: 4.66, 16: 4.81}, 1.58)


@STUDY.experiment("table-7", "Table VII: OPT and OSV at each node of 20 hops")
def twenty_hops(bench: Bench) -> Finding:
    return _rivals_by_node(bench, {1: 5.21, 4: 4.66, 8: 4.66, 12: 4.68, 16: 4.63, 20: 4.67}, 2.51)


@STUDY.experiment("figure-2", "Figure 2: header size by path length")
def size_by_length(bench: Bench) -> Finding:
    rivals = {f"Atomos, {bits:,} bits": _atomos(bits) for bits in (500, 600, 768, 1024)}
    rivals |= {"ICING": Line("icing", 2), "OPT": Line("opt", 2)}
    lengths = (1, 2, 4, 8, 12, 16, 20)
    rows: list[Row] = [
        {"scheme": name, "hops": n, "bytes": bench.added(replace(line, hops=n))}
        for (name, line), n in product(rivals.items(), lengths)
    ]
    rows += [{"scheme": f"OSV{NOT_MEASURED}", "hops": n, "bytes": 108 + 2 * n} for n in lengths]

    def saving(bits: int, claimed: float) -> Claim:
        saved = 100 * (1 - bench.added(_atomos(bits, 16)) / bench.added(Line("icing", 16)))
        text = f"At 16 hops and {bits:,} bits, Atomos saves {claimed}% of ICING's header."
        return Claim(text, saved >= claimed, f"{saved:.2f}%", HEADER)

    return Finding(
        "Bytes on the wire. OSV is the paper's formula, 108 + 2n.",
        rows,
        [
            "At 16 hops, Atomos saves 81.71% of ICING's header at 56 bits of security, and 73.66% "
            "at 80.",
            "OPT's proof is the longer beyond 25 hops at 3,072 bits, and from 8 hops at 1,024.",
        ],
        [
            saving(500, 81.71),
            saving(1024, 73.66),
            _overtakes(bench, 1024, "opt", 8),
            _overtakes(bench, 3072, "opt", 26),
        ],
        [Plot("hops", "bytes", "scheme")],
    )


@STUDY.experiment("figure-3", "Figure 3: verification and update at each node")
def verification(bench: Bench) -> Finding:
    cases = list(product((8, 16, 20), CREATION))
    costs = dict(zip(cases, bench.costs([_atomos(bits, n) for n, bits in cases]), strict=True))
    time = {
        (n, bits, i): cost.times[node] / 1000
        for (n, bits), cost in costs.items()
        for i, node in enumerate([*cost.line.routers, "d"], 1)
    }
    thirds = [median(time[20, 1024, i] for i in range(at, at + 6)) for at in (1, 7, 13)]
    by_level = [costs[16, bits].router / 1000 for bits in (500, 1024, 2048, 3072)]
    icing = bench.costs([Line("icing", 16, (SHORT_PAYLOAD,))])[0].times["r15"] / 1000
    hardware = 2.6 * 16 + 24.4
    return Finding(
        f"{TIMED} A router verifies and updates in one step, so the two are timed together. The "
        "last node is the destination, which only verifies.",
        [
            {"level": f"{LEVELS[bits]}-bit security", "hops": n, "node": i, "µs": value}
            for (n, bits, i), value in time.items()
        ],
        [
            "Atomos needs about 60 µs at a node.",
            "ICING's hardware takes 2.6x + 24.4 µs at hop x, at 80 bits of security"
            f"{NOT_MEASURED}.",
        ],
        [
            steady("A router's position has little effect, by thirds of 20 hops.", thirds, "µs"),
            Claim(
                "A higher security level takes more time.",
                by_level == sorted(by_level),
                f"{', '.join(f'{value:.0f}' for value in by_level)} µs at 56, 80, 112 and 128 bits",
            ),
            Claim(
                "Beyond 15 hops, Atomos is faster than ICING's quoted hardware.",
                by_level[1] < hardware,
                f"{by_level[1]:.0f} µs, against {hardware:.0f} at hop 16; ICING's elements here "
                f"take {icing:.2f}",
                "Verification is modular exponentiation, whose time depends on the processor.",
            ),
        ],
        [Plot("node", "µs", "level", "hops", log=True)],
    )
