"""What each node sent, forwarded, delivered and rejected, from its elements' handlers."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from pathval.configuration.experiment import Experiment
from pathval.configuration.rendering import element_name
from pathval.running import schemes
from pathval.running.counters import Readings
from pathval.topology.network import Node

# What each kind of element is asked under every scheme.
HANDLERS = {
    "source": ("count", "drop_details", "overhead", "control_count"),
    "control": (),
    "check": ("count", "drop_details", "drops_by_hop"),
    "next": ("count", "drop_details"),
    "tamper": ("tampered",),
    "destination": ("count", "drop_details", "drops_by_hop"),
}
# The roles whose own handlers may have findings. A source learns things only from control messages.
ROLES_WITH_FINDINGS = {"control": "source", "destination": "destination"}


@dataclass(frozen=True)
class Gauge:
    """An element to read, and the node whose work it does."""

    node: str
    kind: str
    element: str


@dataclass
class NodeReport:
    node: str
    sent: int = 0
    forwarded: int = 0
    delivered: int = 0
    rejected: dict[str, int] = field(default_factory=dict)  # by reason
    rejected_from: dict[str, int] = field(default_factory=dict)  # by neighbour
    tampered: int = 0
    header_bytes: int = 0
    control_messages: int = 0
    findings: list[str] = field(default_factory=list)


def gauges(experiment: Experiment) -> list[Gauge]:
    found = []
    for name, node in experiment.network.nodes.items():
        compound = element_name(name)
        for kind in _kinds_of_element(experiment, node):
            found.append(Gauge(name, kind, f"{compound}/{kind}"))
        if node.is_host and experiment.control:
            found.append(Gauge(name, "control", f"{compound}/source"))
    for name, swap in experiment.swaps().items():
        found.append(Gauge(name, "check", f"{element_name(name)}/early"))
        found.append(Gauge(swap.late, "check", f"{element_name(name)}/late"))
    return found


def _kinds_of_element(experiment: Experiment, node: Node) -> list[str]:
    kinds = []
    if node.is_host:
        kinds.append("source")
    if experiment.checks(node.name):
        kinds.append("check")
    if experiment.tamper_action(node.name):
        kinds.append("tamper")
    kinds.append("next")
    if node.is_host:
        kinds.append("destination")
    return kinds


def _finding_handlers(gauge: Gauge, scheme: str | None) -> list[schemes.Handler]:
    if not scheme or gauge.kind not in ROLES_WITH_FINDINGS:
        return []
    role = schemes.role_of(schemes.describe(scheme), ROLES_WITH_FINDINGS[gauge.kind])
    return [handler for handler in role["handlers"] if handler["finding"]]


def handlers_of(gauges: Iterable[Gauge], scheme: str | None) -> list[str]:
    """What must be read for summarize()."""
    handlers = []
    for gauge in gauges:
        own = [handler["name"] for handler in _finding_handlers(gauge, scheme)]
        handlers += [f"{gauge.element}.{name}" for name in (*HANDLERS[gauge.kind], *own)]
    return handlers


def summarize(gauges: Iterable[Gauge], scheme: str | None, readings: Readings) -> list[NodeReport]:
    reports: dict[str, NodeReport] = {}
    for gauge in gauges:
        if gauge.node not in reports:
            reports[gauge.node] = NodeReport(gauge.node)
        _add(reports[gauge.node], gauge, readings)
        for handler in _finding_handlers(gauge, scheme):
            for finding in _findings_in(readings, f"{gauge.element}.{handler['name']}"):
                reports[gauge.node].findings.append(f"{handler['finding']}: {finding}")
    return list(reports.values())


def _add(report: NodeReport, gauge: Gauge, readings: Readings) -> None:
    element = gauge.element
    match gauge.kind:
        case "source":
            report.sent = readings[f"{element}.count"]
            report.header_bytes = readings[f"{element}.overhead"]
            report.control_messages = readings[f"{element}.control_count"]
        case "check":
            report.forwarded += readings[f"{element}.count"]
        case "tamper":
            report.tampered = readings[f"{element}.tampered"]
        case "destination":
            report.delivered = readings[f"{element}.count"]
    if "drop_details" in HANDLERS[gauge.kind]:
        add_counts(report.rejected, readings.table(f"{element}.drop_details"))
    if "drops_by_hop" in HANDLERS[gauge.kind]:
        add_counts(report.rejected_from, readings.table(f"{element}.drops_by_hop"))


def add_counts(totals: dict[str, int], counts: Mapping[str, int]) -> None:
    for name, count in counts.items():
        if count:
            totals[name] = totals.get(name, 0) + count


def _findings_in(readings: Readings, handler: str) -> list[str]:
    """What a node noticed without rejecting a packet: a count, some counts, or lines of text."""
    text = readings.values[handler].strip()
    if text in ("", "0"):
        return []
    if not re.match(r"\d+\t", text):
        return [" ".join(line.split()) for line in text.splitlines()]
    counts = {}
    for name, count in readings.table(handler).items():
        is_detail = ":" in name
        if count and not is_detail:
            counts[name] = count
    return [counted(counts)] if counts else []


def totals(reports: Sequence[NodeReport]) -> dict[str, int]:
    return {
        "sent": sum(report.sent for report in reports),
        "delivered": sum(report.delivered for report in reports),
        "rejected": sum(sum(report.rejected.values()) for report in reports),
        "header_bytes": max((report.header_bytes for report in reports), default=0),
    }


def headline(scheme: str | None, engine: str, reports: Sequence[NodeReport]) -> str:
    return (
        "{scheme} on {engine}: sent {sent}, delivered {delivered}, rejected {rejected}; "
        "the header takes up to {header_bytes} bytes"
    ).format(scheme=scheme, engine=engine, **totals(reports))


def counted(counts: Mapping[str, int]) -> str:
    """As in '3 bad proof, 1 replayed'."""
    return ", ".join(f"{count} {what}" for what, count in counts.items())


def rejections(reports: Iterable[NodeReport]) -> str:
    """As in '200 by r3: bad proof'."""
    cases = []
    for report in reports:
        for reason, count in report.rejected.items():
            cases.append(f"{count} by {report.node}: {reason}")
    return ", ".join(cases) or "none"


def findings(reports: Iterable[NodeReport]) -> str:
    every = []
    for report in reports:
        every += report.findings
    return "; ".join(every)
