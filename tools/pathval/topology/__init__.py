"""Reading topology files: our TOML format, GraphML and GML."""

import codecs
import re
from pathlib import Path

from pathval.errors import PathvalError
from pathval.topology.graph_formats import parse_gml, parse_graphml
from pathval.topology.model import Topology
from pathval.topology.toml_format import parse_toml

LARGEST_FILE = 16 << 20


def load(path: Path) -> Topology:
    """Reads a topology. Its content tells the format, whatever its name."""
    with path.open("rb") as file:
        data = file.read(LARGEST_FILE + 1)
    try:
        if len(data) > LARGEST_FILE:
            raise PathvalError(f"a topology may have {LARGEST_FILE >> 20} MiB at most")
        text = _decode(data)
        if not text.strip():
            raise PathvalError("the file is empty")
        if text.lstrip().startswith("<"):
            return parse_graphml(text)
        if re.search(r"^[ \t]*graph\s*\[", text, re.MULTILINE):
            return parse_gml(text)
        return parse_toml(text)
    except PathvalError as error:
        raise PathvalError(f"{path}: {error}") from None
    except RecursionError:
        raise PathvalError(f"{path}: brackets are nested too deeply") from None


def _decode(data: bytes) -> str:
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if wide else "utf-8-sig")
    except UnicodeDecodeError:
        text = data.decode("cp1252", errors="replace")  # covers Latin-1, which GML prescribes
    if "\0" in text:
        raise PathvalError("this is not a text file; a topology is TOML, GraphML or GML")
    return re.sub(r"\r\n?", "\n", text).replace("\N{NO-BREAK SPACE}", " ")
