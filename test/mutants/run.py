"""Switches off each check in lib/ in turn, and requires a test to fail.

Usage: run.py FOLDER MAKE [PATTERN], where PATTERN picks checks by file and text.
 It builds a copy of the sources in FOLDER, runs the tests once on
miniclick to learn which of them make which check fail, and then runs those with that check off.
"""

import os
import re
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from rewrite import DECLARATION, DEFINITION, rewrite

ROOT = Path(__file__).parents[2]
TESTS_TRIED = 40  # for each check


def excused():
    """Checks that need no test, by name."""
    lines = (Path(__file__).parent / "excused.txt").read_text().splitlines()
    return {line for line in lines if line and not line.startswith("#")}


def copy_with_switches(copy):
    checks = []
    sources = {"lib/mutant.cc": DEFINITION}
    for folder in (
        "lib",
        "elements",
        "tools/check-schemes",
        "tools/keygen",
        "tools/miniclick",
        "test/attack",
        "test/unit",
        "test/fuzz",
        "bench",
        "mk",
    ):
        for file in sorted((ROOT / folder).rglob("*.*")):
            name, text = str(file.relative_to(ROOT)), file.read_text()
            sources[name] = rewrite(name, text, checks) if folder == "lib" else text
    sources["lib/base/platform.hh"] += DECLARATION
    for name, text in sources.items():
        if not (copy / name).exists() or (copy / name).read_text() != text:
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            (copy / name).write_text(text)
    return checks


class Suite:
    def __init__(self, folder):
        self.build = folder / "build"

    def passes(self, tests, **variables):
        """Runs the named tests, where "unit" is all of test/unit."""
        environment = {**os.environ, "PATHVAL_BUILD": str(self.build), **variables}
        others = [test for test in tests if test != "unit"]
        commands = [[self.build / "bin" / "unit-tests", "--gtest_fail_fast"]] * ("unit" in tests)
        commands += [[sys.executable, "-m", "pytest", "-qx", *others]] * bool(others)
        options = {"cwd": ROOT, "env": environment, "capture_output": True, "check": False}
        return all(subprocess.run(command, **options).returncode == 0 for command in commands)


def main(folder, make, pattern):
    checks = copy_with_switches(folder / "sources")
    suite = Suite(folder)
    settings = [f"srcdir={folder}/sources", f"B={suite.build}", "CXXFLAGS=-O1", "QUIET=1"]
    settings += ["click_prefix=", "fastclick_prefix=", "kernel_prefix="]
    settings += ["-o", f"{folder}/sources/Makefile.in", "-o", "config.status", "-o", "Makefile"]
    targets = ["all", suite.build / "bin" / "unit-tests"]
    subprocess.run([make, "-s", f"-j{os.cpu_count()}", *settings, *targets], check=True)

    log = folder / "failed-checks"
    log.write_text("")
    if not suite.passes(["unit", "-nauto", "test/click"], MUTANT_LOG=str(log)):
        sys.exit("the tests fail with every check on")
    witnesses = defaultdict(dict)
    for line in log.read_text().splitlines():
        number, test = line.removesuffix(" (call)").split(" ", 1)
        witnesses[int(number)][test] = True

    def survives(number):
        tests = sorted(witnesses[number], key=lambda test: test != "unit")[:TESTS_TRIED]
        return suite.passes(tests, MUTANT=str(number))

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        numbers = [n for n, check in enumerate(checks) if re.search(pattern, check.name)]
        survived = list(pool.map(survives, numbers))
    checks = [checks[number] for number in numbers]
    survivors = [check for check, alive in zip(checks, survived, strict=True) if alive]
    unexcused = [check for check in survivors if check.name not in excused()]
    for check in unexcused:
        print(f"no test needs line {check.line} of {check.name}")
    print(
        f"{len(checks)} checks: {len(checks) - len(survivors)} caught, "
        f"{len(survivors) - len(unexcused)} excused, {len(unexcused)} not caught"
    )
    sys.exit(bool(unexcused))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], "".join(sys.argv[3:]))
