"""Finds or fetches a real Blender, and runs it with the extension in a throw-away profile."""

import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

import wheels
from downloads import CACHE, downloaded_wheels, fetching
from downloads import UnavailableError as UnavailableError

PROJECT = Path(__file__).resolve().parent.parent
CORPUS = Path(os.environ.get("FLOWGRAPH_CORPUS", PROJECT.parent / "shared" / "corpus")).resolve()
FIDELITY = CORPUS.parent / "fidelity"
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
OFFICIAL = {"4.2": ("4.2.23", "3.11"), "4.5": ("4.5.18", "3.11"), "5.3": ("5.3.1", "3.13")}
"""By version of Blender: the release of the `bpy` wheel, and the Python that it is built for."""
PYTHONS = {"3.11": ("bookworm", "numpy==1.26.4"), "3.13": ("trixie", "numpy==2.3.4")}
"""By version of Python: the Debian suite that has it, and the numpy to go with it."""
LIBRARIES = (
    "libstdc++6,libgomp1,libgl1,libegl1,libx11-6,libxext6,libxi6,libxxf86vm1,libxfixes3,"
    "libxrender1,libxkbcommon0,libsm6,libice6"
)
WRITER = "{}.{}".format(*OLDEST)
"""The Blender that writes the project's .blend files, so that every supported one reads them."""
CHOICE = (
    f"a program's path, {' or '.join(DEBIAN)} for Debian's build, "
    f"or {' or '.join(OFFICIAL)} for the official bpy module"
)


class FailedError(Exception):
    pass


@dataclass(frozen=True)
class Blender:
    command: tuple[str, ...]
    profile: Path | None = None
    has_window = True
    platform = wheels.this_platform()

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

    def install(self, archive: Path) -> None:
        """Install and enable an extension in the profile."""
        self.extension("install-file", "--repo", "user_default", "--enable", archive)

    def version(self) -> tuple[int, int]:
        found = re.search(r"Blender (\d+)\.(\d+)", self.run("--version", check=False).stdout)
        return (int(found[1]), int(found[2])) if found else (0, 0)


@dataclass(frozen=True, kw_only=True)
class BlenderModule(Blender):
    """An official build in the form of the `bpy` module. It only runs scripts, in the background.

    Starting it under emulation is slow, so its version and its extension tool are read from disk.
    """

    resources: Path
    """The folder that holds its scripts, and is named after its version."""
    has_window = False
    platform = "linux-x64"

    def extension(self, *arguments: str | Path) -> str:
        tool = self.resources / "scripts/addons_core/bl_pkg/cli/blender_ext.py"
        return Blender((sys.executable, str(tool))).run(*arguments).stdout

    def install(self, archive: Path) -> None:
        """Install an extension in the profile. The module's launcher enables it."""
        assert self.profile
        repository = self.profile / "extensions" / "user_default"
        repository.mkdir(parents=True, exist_ok=True)
        version = f"{self.resources.name}.0"
        self.extension(
            "install-files", "--local-dir", repository, "--blender-version", version, archive
        )

    def version(self) -> tuple[int, int]:
        major, minor = self.resources.name.split(".")
        return int(major), int(minor)


def find(wanted: str | None = None) -> Blender:
    """The Blender with a path or a version. By default the user's own, or else Debian's 4.3."""
    wanted = wanted or os.environ.get("FLOWGRAPH_BLENDER")
    if wanted in DEBIAN:
        return _from_debian(wanted)
    if wanted in OFFICIAL:
        return _from_wheel(wanted)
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
        yield replace(blender, profile=Path(folder))


def build_zip(blender: Blender, folder: Path) -> Path:
    """Build the extension into a folder, without the physics engine."""
    manifest = tomllib.loads((PROJECT / "blender_manifest.toml").read_text("utf-8"))
    archive = folder / "{id}-{version}.zip".format_map(manifest)
    folder.mkdir(parents=True, exist_ok=True)
    blender.extension("build", "--source-dir", PROJECT, "--output-filepath", archive)
    return archive


@contextmanager
def with_extension(blender: Blender) -> Iterator[Blender]:
    """The same Blender, with a fresh build installed in a clean profile."""
    with with_clean_profile(blender) as clean, tempfile.TemporaryDirectory() as folder:
        plain, engine = build_zip(clean, Path(folder)), wheels.fetch([blender.platform])
        archive = wheels.pack(plain, Path(folder, "with_wheel.zip"), engine)
        clean.extension("validate", archive)
        clean.install(archive)
        yield clean


def can_install() -> bool:
    return bool(shutil.which("apt-get")) and hasattr(os, "geteuid") and os.geteuid() == 0


def install_packages(*packages: str) -> None:
    """Install Debian packages. Test runs that are side by side take turns."""
    print(f"Installing {', '.join(packages)}", file=sys.stderr, flush=True)
    environment = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
    apt = ["flock", str(Path(tempfile.gettempdir(), "flowgraph-apt.lock")), "apt-get", "-qq"]
    for command in (["update"], ["install", "-y", *packages]):
        subprocess.run([*apt, *command], env=environment, check=True, stdout=subprocess.DEVNULL)


def _from_debian(version: str) -> Blender:
    tree = CACHE / DEBIAN[version][-1]
    try:
        if not (tree.is_dir() and shutil.which("bwrap")):
            _install_tools("bubblewrap")
        if not tree.is_dir():
            with fetching(f"Blender {version} (about 1 GB)", tree) as partial:
                _mmdebstrap("--variant=apt", *DEBIAN[version], partial)
    except subprocess.CalledProcessError as failure:
        raise UnavailableError(f"Blender {version} could not be installed: {failure}") from None
    shared = {Path("/tmp"), Path(tempfile.gettempdir()), Path.home(), PROJECT, CORPUS, FIDELITY}
    binds = [part for path in sorted(shared) for part in ("--bind-try", str(path), str(path))]
    system = ["--dev", "/dev", "--proc", "/proc", "--setenv", "PATH", "/usr/bin:/bin"]
    return Blender(
        ("bwrap", "--die-with-parent", "--bind", str(tree), "/", *system, *binds, "blender")
    )


def _from_wheel(version: str) -> BlenderModule:
    """The wheels for Linux are for x86_64 only, so other processors emulate one."""
    release, python = OFFICIAL[version]
    try:
        # Cycles in 5.3 stops with an illegal instruction on Nehalem, an older model.
        emulator = [] if platform.machine() == "x86_64" else [_qemu(), "-cpu", "SandyBridge"]
        root, site = _python_root(python), _wheels(release, python)
    except subprocess.CalledProcessError as failure:
        raise UnavailableError(f"Blender {version} could not be installed: {failure}") from None
    # With the root's own loader and libraries, nothing depends on those of this machine.
    libraries = [root / each / "x86_64-linux-gnu" for each in ("lib", "usr/lib")]
    loader = next(path for each in libraries for path in each.glob("ld-linux-x86-64.so.2"))
    command = [
        *emulator,
        *(loader, "--library-path", ":".join(map(str, libraries))),
        *(root / "usr" / "bin" / f"python{python}", "-I", "-S"),
        *(PROJECT / "scripts" / "in_blender" / "launch_module.py", site),
    ]
    return BlenderModule(tuple(map(str, command)), resources=site / "bpy" / version)


def _qemu() -> Path:
    """The emulator of Debian 13, a static program. That of Debian 12 aborts on Blender 5.3."""
    folder = CACHE / "qemu"
    if not folder.is_dir():
        _install_tools()
        with fetching("qemu", folder) as partial:
            _mmdebstrap("--variant=extract", "--include=qemu-user", "trixie", partial / "root")
            (partial / "root/usr/bin/qemu-x86_64").rename(partial / "qemu-x86_64")
            shutil.rmtree(partial / "root")
    return folder / "qemu-x86_64"


def _python_root(python: str) -> Path:
    """A Debian tree for x86_64, with a Python and the libraries that Blender links to."""
    root = CACHE / f"python{python}-amd64"
    if not root.is_dir():
        _install_tools()
        options = ["--variant=extract", "--arch=amd64", "--skip=check/qemu"]
        with fetching(f"Python {python} for x86_64", root) as partial:
            packages = f"--include=python{python},{LIBRARIES}"
            _mmdebstrap(*options, packages, PYTHONS[python][0], partial)
    return root


def _wheels(release: str, python: str) -> Path:
    """A folder with `bpy` and the packages that it needs."""
    site = CACHE / f"bpy-{release}"
    if not site.is_dir():
        request = ["--platform=manylinux_2_28_x86_64", "--platform=manylinux2014_x86_64"]
        request += [f"--python-version={python}", f"bpy=={release}", PYTHONS[python][1]]
        with (
            fetching(f"Blender {release} (about 1 GB)", site) as partial,
            downloaded_wheels(request) as found,
        ):
            for wheel in found:
                shutil.unpack_archive(wheel, partial, "zip")
    return site


def _install_tools(*more: str) -> None:
    if not can_install():
        raise UnavailableError(
            "Install Blender 4.2 or newer, and put it on PATH or its path in FLOWGRAPH_BLENDER. "
            "(Fetching one needs root on Debian.)"
        )
    install_packages("mmdebstrap", "debian-archive-keyring", *more)


def _mmdebstrap(*arguments: str | Path) -> None:
    subprocess.run(["mmdebstrap", "--quiet", *arguments], check=True)
