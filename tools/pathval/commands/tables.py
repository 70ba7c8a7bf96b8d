"""The tables that several commands print."""

from collections.abc import Iterable, Mapping

from pathval.running.report import NodeReport, counted
from pathval.support import terminal


def show_nodes(reports: Iterable[NodeReport], remarks: Mapping[str, str]) -> None:
    """The table with a row for each node."""
    table = terminal.table("node", ">sent", ">forwarded", ">delivered", "rejected", "notes")
    for report in reports:
        rejected = counted(report.rejected)
        counts = (report.sent, report.forwarded, report.delivered)
        cells = [str(count) if count else "-" for count in counts]
        notes = _notes(report, remarks.get(report.node))
        table.add_row(report.node, *cells, rejected or "-", "; ".join(notes))
    terminal.show(table)


def _notes(report: NodeReport, remark: str | None) -> list[str]:
    notes = []
    if remark:
        notes.append(remark)
    if report.tampered:
        notes.append(f"tampered with {report.tampered}")
    if report.control_messages:
        notes.append(f"{report.control_messages} control messages came back")
    return notes + report.findings


def fault_remarks(faults: Mapping[str, str]) -> dict[str, str]:
    return {node: f"--{fault}" for node, fault in faults.items()}
