"""The programs that run a configuration: Click, FastClick and miniclick."""

import os
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

NAMES = ("click", "fastclick", "miniclick")


@dataclass(frozen=True)
class Engine:
    """One engine, and the folder that holds the pathval.uo built for it."""

    name: str
    program: Path
    package_dir: Path

    def environment(self, extra: Mapping[str, str] | None = None) -> dict[str, str]:
        # The trailing colon keeps Click's own directory on the path.
        return {**os.environ, "CLICKPATH": f"{self.package_dir}:", **(extra or {})}

    def run(
        self,
        arguments: Sequence[str | Path],
        *,
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
        timeout: float = 120,
    ) -> subprocess.CompletedProcess[str]:
        """Runs the engine with `click`'s command-line arguments until it stops."""
        return subprocess.run(
            [self.program, *arguments],
            cwd=cwd,
            env=self.environment(env),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=timeout,
            check=False,
        )


def build_dir() -> Path:
    """Where `make` puts its results: $PATHVAL_BUILD, or build/ in the checkout."""
    return Path(os.environ.get("PATHVAL_BUILD") or Path(__file__).parents[2] / "build").resolve()


def find_engines() -> dict[str, Engine]:
    """The engines that the build found, Click first and miniclick last."""
    rows = (line.split("\t") for line in (build_dir() / "engines.tsv").read_text().splitlines())
    return {name: Engine(name, Path(program), Path(folder)) for name, program, folder in rows}
