"""Use gltfpack for a file with a graph: packs it so that the graph can be attached again."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import bpy

from ...core import FlowgraphError, load
from ...core.attach import attach
from ...core.diagnostics import printable
from ...core.scene_usage import used
from .staged_output import FILE
from .stock import Settings, warn

FOLDER = "gltfpacked"
"""The folder, beside the exported file, into which the stock exporter packs."""
KEEPING = ("-kn", "-km", "-ke", "-af", "0", "-ac")
"""The options that keep nodes, materials, extras and the keys of animations."""
POSITIONS = {"Integer": "-vpi", "Normalized": "-vpn", "Floating-point": "-vpf"}
MOST_SAID = 3


def pack_after_writing(settings: Settings) -> None:
    """Take over Use gltfpack, if it is on, from the exporter, which would lose the graph.

    Before Blender 5, no hook is called once the file is written. But every version then asks the
    log of this one export for its messages.
    """
    if not settings["gltf_use_gltfpack"]:
        return
    settings["gltf_use_gltfpack"], log = False, settings["log"]

    def messages() -> object:
        del log.messages
        _pack(settings)
        return log.messages()

    log.messages = messages


def _pack(settings: Settings) -> None:
    file = Path(settings[FILE])
    packed = file.parent / FOLDER / file.name
    try:
        with tempfile.TemporaryDirectory(prefix="flowgraph", dir=bpy.app.tempdir) as folder:
            staged = Path(folder, file.name)
            command = [_program(), *_options(settings, file), "-i", str(file), "-o", str(staged)]
            subprocess.run(command, check=True, capture_output=True, text=True, errors="replace")
            attach(file, staged, staged)
            packed.parent.mkdir(exist_ok=True)
            shutil.copytree(folder, packed.parent, dirs_exist_ok=True)
    except FlowgraphError as fault:
        why = " ".join(each.message for each in fault.diagnostics[:MOST_SAID])
    except subprocess.CalledProcessError as fault:
        why = f"gltfpack failed: {fault.stderr.strip()[-300:] or f'status {fault.returncode}'}"
    except OSError as fault:
        reason = f"{fault.filename}: {fault.strerror}" if fault.filename else fault
        why = f"{reason}. The path to gltfpack is in the preferences of the glTF add-on."
    else:
        settings["log"].info(printable(f"Packed with its graph as {packed}"), popup=True)
        return
    stale = f" The one in {FOLDER} is from an earlier export." if packed.exists() else ""
    warn(settings, f"{file.name} has its graph, but no packed copy was made.{stale} {why}")


def _program() -> str:
    assert bpy.context.preferences
    preferences = bpy.context.preferences.addons["io_scene_gltf2"].preferences
    return str(getattr(preferences, "gltfpack_path_ui", "")).strip() or "gltfpack"


def _options(settings: Settings, file: Path) -> list[str]:
    """Return gltfpack's options: those of the exporter's panel, and those that the graph needs."""

    def chosen(name: str) -> object:
        return settings[f"gltf_gltfpack_{name}"]

    options = [*KEEPING, *(f"-{name}" for name in ("tc", "sa", "slb", "noq") if chosen(name))]
    numbers = ["si"]
    if chosen("tc"):
        numbers.append("tq")
    if not chosen("noq"):
        numbers += ["vp", "vt", "vn", "vc"]
        options.append(POSITIONS[str(chosen("vpi"))])
        if _uses_texture_transforms(file):
            options.append("-vtf")
    return [*options, *(part for name in numbers for part in (f"-{name}", str(chosen(name))))]


def _uses_texture_transforms(file: Path) -> bool:
    asset = load(file)
    named = [each for graph in asset.graphs if graph for each in used(graph, "names")]
    animated = (slot for each in asset.scene.animations.values() for slot in each.slots)
    named += [asset.scene.pointers[slot] for slot in animated]
    return any("KHR_texture_transform" in each for each in named)
