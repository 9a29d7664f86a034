"""Runs gltfpack, glTF-Transform and meshoptimizer, to make files for the tests. Needs Node.js."""

import json
import shutil
import subprocess
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from babylon import NPM
from blenders import PROJECT

FOLDER = PROJECT / "build" / "optimisers"
SCRIPT = "optimisers.mjs"
PACKAGES = ["gltfpack@1.3.0", "meshoptimizer@1.3.0"]
PACKAGES += [f"@gltf-transform/{name}@4.5.1" for name in ("core", "extensions", "functions")]


class Stream(NamedTuple):
    """Elements to compress. With a filter, `data` holds floats, of which `bits` are kept."""

    data: bytes
    elements: int
    stride: int
    mode: str = "ATTRIBUTES"
    filter: str = "NONE"
    bits: int = 0
    version: int = 0


def gltfpack(source: Path, target: Path, *options: str) -> None:
    program = _installed() / "node_modules" / "gltfpack" / "cli.js"
    subprocess.run(["node", program, "-i", source, "-o", target, *options], check=True)


def gltf_transform(source: Path, target: Path, **steps: dict[str, Any]) -> None:
    """Apply functions of glTF-Transform, each given by its name and its options."""
    _run("transform", [{"source": str(source), "target": str(target), "steps": steps}])


def encode(streams: Iterable[Stream]) -> list[tuple[bytes, bytes]]:
    """For each stream, what meshoptimizer's encoder writes and what its decoder makes of that."""
    jobs = [each._asdict() | {"data": each.data.hex(), "count": each.elements} for each in streams]
    return [(bytes.fromhex(a), bytes.fromhex(b)) for a, b in _run("encode", jobs)]


def _run(task: str, jobs: list[dict[str, Any]]) -> list[Any]:
    command = ["node", str(_installed() / SCRIPT), task]
    results: list[Any] = json.loads(
        subprocess.check_output(command, input=json.dumps(jobs).encode())
    )
    return results


@cache
def _installed() -> Path:
    record = FOLDER / "installed.json"
    if not (record.exists() and json.loads(record.read_bytes()) == PACKAGES):
        FOLDER.mkdir(parents=True, exist_ok=True)
        subprocess.run([NPM, "install", "--silent", "--prefix", FOLDER, *PACKAGES], check=True)
        record.write_text(json.dumps(PACKAGES))
    shutil.copy(PROJECT / "scripts" / SCRIPT, FOLDER)
    return FOLDER
