"""The physics engine's wheels: fetches them by hash, and packs them into the extension's zip."""

import hashlib
import json
import os
import platform
import subprocess
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from downloads import CACHE, UnavailableError, downloaded_wheels

VERSION = "0.36.1"
REQUIREMENT = f"rapier3d=={VERSION}"
LICENCE = Path(__file__).resolve().parent.parent / "licenses" / "rapier3d.txt"
MANIFEST = "blender_manifest.toml"


class Wheel(NamedTuple):
    tag: str
    """The platform, as the wheel's name has it."""
    sha256: str

    @property
    def path(self) -> Path:
        return CACHE / "wheels" / f"rapier3d-{VERSION}-cp39-abi3-{self.tag}.whl"

    def is_at(self, path: Path) -> bool:
        return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == self.sha256


WHEELS = {
    "linux-arm64": Wheel(
        "manylinux_2_17_aarch64.manylinux2014_aarch64",
        "015883055a9f43bd400ca9d7944e1dd35d87c2609eb66c56011bd1732f1f307e",
    ),
    "linux-x64": Wheel(
        "manylinux_2_17_x86_64.manylinux2014_x86_64",
        "5cabbb375f73c9c9eae912c7e41ff3fca2be62e8c988dcbaa5754f2418fec3bb",
    ),
    "macos-arm64": Wheel(
        "macosx_11_0_arm64", "4f90d242f231d128af718295d9ab8ef3e526a6bb0d4fe5a0e0eefde0ad819e7d"
    ),
    "windows-x64": Wheel(
        "win_amd64", "8a4c9a3eb561ed805b5d9fb5ae04d8d3a85990386c6c4049823965879d2b25cc"
    ),
}
"""By Blender's name for a platform."""
PLATFORMS = (*WHEELS, "macos-x64", "windows-arm64")
"""All that Blender runs on. The engine has no wheel for the last two."""


def this_platform() -> str:
    """Return Blender's name for the platform that this script runs on."""
    names = {"darwin": "macos", "x86_64": "x64", "amd64": "x64", "aarch64": "arm64"}
    parts = platform.system().lower(), platform.machine().lower()
    return "-".join(names.get(each, each) for each in parts)


def fetch(platforms: Sequence[str]) -> list[Path]:
    """Return the wheels of those platforms that have one, from the cache if it has them intact."""
    wanted = [WHEELS[each] for each in platforms if each in WHEELS]
    if missing := [each for each in wanted if not each.is_at(each.path)]:
        try:
            _download(missing)
        except subprocess.CalledProcessError:
            raise UnavailableError(f"pip could not download {REQUIREMENT}.") from None
    return [each.path for each in wanted]


def pack(plain: Path, archive: Path, wheels: Sequence[Path], only_for: str | None = None) -> Path:
    """Copy an extension's zip, with wheels and their licence, and perhaps for one platform only."""
    names = {f"wheels/{each.name}": each for each in wheels}
    keys = {"platforms": [only_for] if only_for else [], "wheels": [f"./{each}" for each in names]}
    header = "".join(f"{key} = {json.dumps(value)}\n" for key, value in keys.items() if value)
    with zipfile.ZipFile(plain) as source, zipfile.ZipFile(archive, "w") as target:
        for entry in source.infolist():
            start = header.encode() if entry.filename == MANIFEST else b""
            target.writestr(entry, start + source.read(entry))
        for name, wheel in names.items():
            target.write(wheel, name)
        if wheels:
            target.write(LICENCE, f"licenses/{LICENCE.name}", zipfile.ZIP_DEFLATED)
    return archive


def _download(wanted: Sequence[Wheel]) -> None:
    tags = (each.tag.rpartition(".")[2] for each in wanted)
    with downloaded_wheels(*(["--no-deps", f"--platform={t}", REQUIREMENT] for t in tags)) as found:
        for wheel in wanted:
            source = next(filter(wheel.is_at, found), None)
            if source is None:
                raise UnavailableError(f"{wheel.path.name} does not have the pinned hash.")
            wheel.path.parent.mkdir(parents=True, exist_ok=True)
            partial = wheel.path.with_suffix(f".{os.getpid()}")  # Two builds may run at once.
            partial.write_bytes(source.read_bytes())
            partial.replace(wheel.path)
