"""The programs that run a configuration: Click, FastClick and miniclick."""

import os
import shutil
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from pathval.support import processes
from pathval.support.errors import PathvalError

NAMES = ("click", "fastclick", "miniclick")


@dataclass(frozen=True)
class Engine:
    """One engine, and the folder that holds the pathval.uo built for it."""

    name: str
    program: Path
    package_dir: Path

    @property
    def has_dpdk(self) -> bool:
        return self.name == "fastclick" and self._is_built_with("DPDK")

    @property
    def simulates_time(self) -> bool:
        """FastClick does only if it was configured with --enable-simtime."""
        return self.name != "fastclick" or self._is_built_with("SIMTIME")

    def _is_built_with(self, feature: str) -> bool:
        """Reads the installed headers, since some builds would start DPDK if they were asked."""
        settings = self.program.parents[1] / "include" / "click" / "config-userlevel.h"
        if not settings.is_file():
            return False
        return f"#define HAVE_{feature} 1" in settings.read_text().splitlines()

    def environment(self, extra: Mapping[str, str] | None = None) -> dict[str, str]:
        environment = dict(os.environ)
        # The trailing colon keeps Click's own directory on the path.
        environment["CLICKPATH"] = f"{self.package_dir}:"
        # A package that was built with a sanitizer needs its library loaded first.
        preload = os.environ.get("PATHVAL_PRELOAD")
        if preload and self.name != "miniclick":
            environment["LD_PRELOAD"] = preload
        if extra:
            environment.update(extra)
        return environment

    def run(
        self,
        arguments: Sequence[str | Path],
        *,
        text: str = "",
        cwd: Path | None = None,
        env: Mapping[str, str] | None = None,
        descriptors: Sequence[int] = (),
        timeout: float | None = 120,
    ) -> subprocess.CompletedProcess[str]:
        """Runs the engine with `click`'s command-line arguments until it stops."""
        return processes.run(
            [self.program, *arguments],
            text=text,
            cwd=cwd,
            env=self.environment(env),
            descriptors=descriptors,
            timeout=timeout,
        )


def build_dir() -> Path:
    """The folder with engines.tsv and bin/, which `make` fills and `make install` copies.

    It is $PATHVAL_BUILD, or build/ in the checkout, or is found from pathval-keygen on the PATH.
    """
    for folder in _possible_build_dirs():
        if (folder / "engines.tsv").is_file():
            return folder.resolve()
    raise PathvalError(
        "cannot find pathval's compiled programs; build them with tools/quickstart, then put "
        "pathval-keygen on the PATH or set PATHVAL_BUILD to the build folder"
    )


def _possible_build_dirs() -> list[Path]:
    chosen = os.environ.get("PATHVAL_BUILD")
    if chosen:
        return [Path(chosen)]
    checkout = Path(__file__).parents[3]
    folders = [checkout / "build"]
    keygen = shutil.which("pathval-keygen")
    if keygen:
        prefix = Path(keygen).resolve().parents[1]
        folders += [prefix, prefix / "lib" / "pathval"]
    return folders


def find_engines() -> dict[str, Engine]:
    """The engines that the build found, Click first and miniclick last."""
    engines = {}
    for line in (build_dir() / "engines.tsv").read_text().splitlines():
        name, program, package_dir = line.split("\t")
        engines[name] = Engine(name, Path(program), Path(package_dir))
    return engines


def real_engines() -> list[Engine]:
    """Click and FastClick, if the build found them. Only they have devices and threads."""
    return [engine for engine in find_engines().values() if engine.name != "miniclick"]


def choose_engine(name: str | None = None) -> Engine:
    """The engine of that name, or the first that was found."""
    engines = find_engines()
    if name is None:
        return next(iter(engines.values()))
    if name not in engines:
        raise PathvalError(f"pathval was built without {name}; configure it --with-click=DIR")
    return engines[name]


def choose_simulator(name: str | None = None) -> Engine:
    """The engine of that name, or the first that has simulated time. miniclick always does."""
    if name is not None:
        return choose_engine(name)
    return next(engine for engine in find_engines().values() if engine.simulates_time)
