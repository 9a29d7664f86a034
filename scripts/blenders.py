"""Finds or fetches a real Blender, and runs it with the extension in a throw-away profile."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
CORPUS = Path(os.environ.get("FLOWGRAPH_CORPUS", PROJECT.parent / "shared" / "corpus")).resolve()
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "flowgraph"
OLDEST = (4, 2)
PACKAGES = "blender,python3-numpy,python3-requests,libegl1,libgl1,libgl1-mesa-dri"
DEBIAN = {
    "4.3": ["--include", PACKAGES, "trixie"],
    # A mirror's copy of sid may be past its date. Signatures are still checked.
    "5.2": [
        *("--include", f"{PACKAGES},python3-cattr"),
        *("--aptopt", 'Acquire::Check-Valid-Until "false"'),
        "sid",
    ],
}
CHOICE = f"a program's path, or {' or '.join(DEBIAN)} for Debian's"


class UnavailableError(Exception):
    pass


class FailedError(Exception):
    pass


@dataclass(frozen=True)
class Blender:
    command: tuple[str, ...]
    profile: Path | None = None

    def environment(self) -> dict[str, str]:
        inherited = {
            k: v for k, v in os.environ.items() if not k.startswith(("PYTHON", "BLENDER_"))
        }
        profile = {"BLENDER_USER_RESOURCES": str(self.profile)} if self.profile else {}
        return inherited | profile | {"FLOWGRAPH_CORPUS": str(CORPUS)}

    def run(self, *arguments: str | Path, check: bool = True) -> subprocess.CompletedProcess[str]:
        command = [*self.command, *map(str, arguments)]
        done = subprocess.run(
            command, env=self.environment(), capture_output=True, encoding="utf-8", errors="replace"
        )
        if check and done.returncode:
            raise FailedError(f"Blender failed:\n{done.stdout}{done.stderr}")
        return done

    def extension(self, *arguments: str | Path) -> str:
        """Run one of Blender's commands for extensions, and return what it prints."""
        return self.run("--command", "extension", *arguments).stdout

    def version(self) -> tuple[int, int]:
        found = re.search(r"Blender (\d+)\.(\d+)", self.run("--version", check=False).stdout)
        return (int(found[1]), int(found[2])) if found else (0, 0)


def find(wanted: str | None = None) -> Blender:
    """A program's path or a key of DEBIAN. By default the user's Blender, or else Debian's 4.3."""
    wanted = wanted or os.environ.get("FLOWGRAPH_BLENDER")
    if wanted in DEBIAN:
        return _from_debian(wanted)
    installed = [
        shutil.which("blender"),
        "/Applications/Blender.app/Contents/MacOS/Blender",
        *sorted(Path(os.environ.get("PROGRAMFILES", "/")).glob("Blender Foundation/*/blender.exe"))[
            ::-1
        ],
    ]
    for path in [wanted] if wanted else installed:
        if path and shutil.which(path) and Blender((str(path),)).version() >= OLDEST:
            return Blender((str(path),))
    if wanted:
        raise UnavailableError(f"{wanted} is not Blender 4.2 or newer.")
    return _from_debian("4.3")


@contextmanager
def with_clean_profile(blender: Blender) -> Iterator[Blender]:
    """The same Blender, with a profile that is deleted afterwards."""
    with tempfile.TemporaryDirectory(prefix="flowgraph-") as folder:
        yield Blender(blender.command, Path(folder))


def build_zip(blender: Blender, folder: Path) -> Path:
    """Build the extension into a folder, and validate it."""
    manifest = tomllib.loads((PROJECT / "blender_manifest.toml").read_text("utf-8"))
    archive = folder / "{id}-{version}.zip".format_map(manifest)
    folder.mkdir(parents=True, exist_ok=True)
    blender.extension("build", "--source-dir", PROJECT, "--output-filepath", archive)
    blender.extension("validate", archive)
    return archive


@contextmanager
def with_extension(blender: Blender) -> Iterator[Blender]:
    """The same Blender, with a fresh build installed in a clean profile."""
    with with_clean_profile(blender) as clean, tempfile.TemporaryDirectory() as folder:
        archive = build_zip(clean, Path(folder))
        clean.extension("install-file", "--repo", "user_default", "--enable", archive)
        yield clean


def can_install() -> bool:
    return bool(shutil.which("apt-get")) and hasattr(os, "geteuid") and os.geteuid() == 0


def install_packages(*packages: str) -> None:
    print(f"Installing {', '.join(packages)}", file=sys.stderr, flush=True)
    environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    for command in (["update"], ["install", "-y", *packages]):
        subprocess.run(
            ["apt-get", "-qq", *command], env=environment, check=True, stdout=subprocess.DEVNULL
        )


def _from_debian(version: str) -> Blender:
    tree = CACHE / DEBIAN[version][-1]
    try:
        if not (tree.is_dir() and shutil.which("bwrap")):
            _bootstrap(version, tree)
    except subprocess.CalledProcessError as failure:
        raise UnavailableError(f"Blender {version} could not be installed: {failure}") from None
    shared = {Path("/tmp"), Path(tempfile.gettempdir()), Path.home(), PROJECT, CORPUS}
    binds = [part for path in sorted(shared) for part in ("--bind-try", str(path), str(path))]
    system = ["--dev", "/dev", "--proc", "/proc", "--setenv", "PATH", "/usr/bin:/bin"]
    return Blender(
        ("bwrap", "--die-with-parent", "--bind", str(tree), "/", *system, *binds, "blender")
    )


def _bootstrap(version: str, tree: Path) -> None:
    if not can_install():
        raise UnavailableError(
            "Install Blender 4.2 or newer, and put it on PATH or its path in FLOWGRAPH_BLENDER. "
            "(Fetching one needs root on Debian.)"
        )
    install_packages("mmdebstrap", "bubblewrap", "debian-archive-keyring")
    if not tree.is_dir():
        print(f"Fetching Blender {version} (about 1 GB) into {tree}", file=sys.stderr, flush=True)
        partial = tree.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        CACHE.mkdir(parents=True, exist_ok=True)
        command = ["mmdebstrap", "--quiet", "--variant=apt", *DEBIAN[version], str(partial)]
        subprocess.run(command, check=True)
        partial.rename(tree)
