"""tools/quickstart and tools/get-blst, in a copy where cargo, make and the compilers are fakes."""

import re
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

TOOLS = Path(__file__).parents[2] / "tools"
# The real programs that the scripts may use. PATH has no others, so nothing can reach the network.
REAL_PROGRAMS = "bash cat chmod cp dirname env mkdir mktemp mv nproc realpath rm sed touch uname"

FAILING_CARGO = """
[[ $1 == --version ]] && echo "cargo 1.75.0" && exit
echo "error: the registry is down" >&2
exit 101
"""
WORKING_CARGO = """
[[ $1 == --version ]] && echo "cargo 1.75.0" && exit
[[ $* == *--locked* && -r Cargo.lock ]] || exit 101
mkdir -p vendor/blst/blst/bindings
touch vendor/blst/blst/bindings/blst{,_aux}.h
"""
CONFIGURE = """
printf '#!/usr/bin/env bash\\necho "%s"\\n' "$*" >config.status
chmod +x config.status
"""


class Clone:
    def __init__(self, root):
        self.root = root
        self.library = root / "build/blst/libblst.a"
        shutil.copytree(TOOLS / "blst", root / "tools/blst")
        for name in ("quickstart", "get-blst"):
            shutil.copy(TOOLS / name, root / "tools")
        (root / "bin").mkdir()
        for name in REAL_PROGRAMS.split():
            (root / "bin" / name).symlink_to(shutil.which(name))
        self.fake("configure", CONFIGURE)
        self.fake("bin/cargo", FAILING_CARGO)
        self.fake("bin/dpkg-query", "[[ $* == *cargo ]] || echo installed")
        self.fake("bin/sudo", '"$@"')
        self.fake("bin/apt-get", "echo 'E: no lists' >&2; exit 100")
        self.fake("bin/c++", "exit 1")  # the system has no blst
        self.fake("bin/ar", 'touch "$2"')
        for name in ("autoconf", "cc", "make"):
            self.fake(f"bin/{name}", "")

    def fake(self, name, script):
        """Makes a program that notes its call, and then runs the script."""
        path = self.root / name
        note = f'echo "{path.name} $*" >>"{self.root}/calls"'
        path.write_text(f"#!/usr/bin/env bash\n{note}\n{script}\n")
        path.chmod(0o755)

    def run(self, tool, *arguments):
        (self.root / "calls").write_text("")
        return subprocess.run(
            [self.root / "tools" / tool, *arguments],
            cwd=self.root,
            env={"PATH": str(self.root / "bin")},
            capture_output=True,
            text=True,
            timeout=60,
        )

    def calls(self, program):
        """The arguments of each call of a fake in the last run."""
        calls = [line.split() for line in (self.root / "calls").read_text().splitlines()]
        return [call[1:] for call in calls if call[0] == program]


@pytest.fixture
def clone(tmp_path):
    return Clone(tmp_path)


def assert_stopped(clone, result, cause):
    assert result.returncode == 1
    assert cause in result.stderr
    assert "--without-blst" in result.stderr
    assert "--with-blst=DIR" in result.stderr
    assert not clone.calls("configure")
    assert not clone.calls("make")


@pytest.mark.parametrize(
    "options",
    ["", "--with-blst", "--with-blst=yes", "--prefix=/opt/no-blst", "--without-blst --with-blst"],
)
def test_a_failing_cargo_stops_quickstart(clone, options):
    result = clone.run("quickstart", "demo", *options.split())
    assert_stopped(clone, result, "the registry is down")


def test_a_cargo_that_cannot_be_installed_stops_quickstart(clone):
    (clone.root / "bin/cargo").unlink()
    assert_stopped(clone, clone.run("quickstart", "demo"), "E: no lists")


def test_a_missing_cargo_stops_quickstart_on_other_systems(clone):
    (clone.root / "bin/cargo").unlink()
    (clone.root / "bin/dpkg-query").unlink()
    assert_stopped(clone, clone.run("quickstart", "demo"), "cargo is not installed")


@pytest.mark.parametrize("option", ["--without-blst", "--with-blst=no", "--with-blst=/opt/blst"])
def test_a_choice_of_blst_is_remembered_and_fetches_nothing(clone, option):
    for options in ([option], []):
        assert clone.run("quickstart", "build", *options).returncode == 0
        assert clone.calls("configure") == [[option]]
        assert not clone.calls("cargo")


def test_cargo_is_not_installed_without_blst(clone):
    (clone.root / "bin/cargo").unlink()
    assert clone.run("quickstart", "build", "--without-blst").returncode == 0
    assert not clone.calls("apt-get")


def test_cargo_is_not_installed_if_the_system_has_blst(clone):
    (clone.root / "bin/cargo").unlink()
    clone.fake("bin/c++", "cat >/dev/null")
    assert clone.run("quickstart", "build").returncode == 0
    assert not clone.calls("apt-get")


def test_blst_is_fetched_once(clone):
    clone.fake("bin/cargo", WORKING_CARGO)
    assert clone.run("quickstart", "build").returncode == 0
    files = {path.name for path in clone.library.parent.iterdir()}
    assert files == {"blst.h", "blst_aux.h", "libblst.a", "blst-sources"}
    assert clone.run("quickstart", "build").returncode == 0
    assert not clone.calls("cargo")


@pytest.mark.parametrize("ending", ["exit 1", "kill -TERM $PPID", "kill -KILL $PPID"])
def test_an_unfinished_library_is_not_left_behind(clone, ending):
    clone.fake("bin/cargo", WORKING_CARGO)
    clone.fake("bin/ar", f'echo half >"$2"; {ending}')
    assert clone.run("get-blst", "build/blst").returncode != 0
    assert clone.calls("ar")
    assert not clone.library.exists()


@pytest.mark.parametrize(
    ("version", "setting"),
    [
        ("1.65.0", "CARGO_UNSTABLE_SPARSE_REGISTRY=true"),
        ("1.69.0", "CARGO_REGISTRIES_CRATES_IO_PROTOCOL=sparse"),
    ],
)
def test_an_old_cargo_is_told_to_use_the_sparse_index(clone, version, setting):
    clone.fake("bin/cargo", f'[[ $1 == --version ]] && echo "cargo {version}" && exit; env >&2')
    assert setting in clone.run("get-blst", "build/blst").stderr


def test_the_lock_suits_old_cargos_and_pins_every_crate():
    lock = tomllib.loads((TOOLS / "blst/Cargo.lock").read_text())
    assert lock["version"] == 3
    crates = {crate["name"]: crate for crate in lock["package"] if crate["name"] != "get-blst"}
    for crate in crates.values():
        assert crate["source"] == "registry+https://github.com/rust-lang/crates.io-index"
        assert len(crate["checksum"]) == 64
    # Later versions are of edition 2024.
    assert crates["zeroize"]["version"].startswith("1.8.")
    assert crates["zeroize_derive"]["version"].startswith("1.4.")


def test_a_missing_gmp_is_installed(clone):
    clone.fake("bin/dpkg-query", "[[ $* == *libgmp-dev ]] || echo installed")
    clone.fake("bin/apt-get", "")
    assert clone.run("quickstart", "build", "--without-blst").returncode == 0
    assert clone.calls("apt-get")[-1] == ["install", "-qq", "--no-install-recommends", "libgmp-dev"]


@pytest.mark.parametrize(
    ("broken", "flags"), [("gmp.h", "CPPFLAGS=-I."), ("libgmp.so", "LDFLAGS=-L.")]
)
def test_the_real_configure_names_the_package_of_a_missing_gmp(tmp_path, broken, flags):
    (tmp_path / broken).write_text("This is not GMP.\n")
    command = [TOOLS.parent / "configure", "--without-click", "--without-blst", flags]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert result.returncode == 1
    assert "install libgmp-dev" in result.stderr


def test_progress_is_shown_in_a_few_lines(clone):
    steps = 'for n in {1..500}; do echo "  CXX obj/$n.o"; done'
    clone.fake("bin/make", f"[[ $* == *QUIET* ]] || {steps}; echo a remark")
    output = clone.run("quickstart", "build", "--without-blst").stdout
    assert re.search(r"\d:\d\d  step 1: CXX obj/1\.o", output)
    assert "a remark" in output
    assert len(output.splitlines()) < 20


def test_a_failing_build_stops_quickstart(clone):
    clone.fake("bin/make", "echo 'no such header' >&2; exit 2")
    result = clone.run("quickstart", "demo", "--without-blst")
    assert result.returncode == 2
    assert "no such header" in result.stderr
    assert len(clone.calls("make")) == 1


def test_an_unknown_command_is_named(clone):
    result = clone.run("quickstart", "dmeo")
    assert result.returncode == 2
    assert "there is no command 'dmeo'" in result.stderr
