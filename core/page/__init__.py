"""Writes one HTML file that holds a glTF asset, and plays it with Babylon.js."""

from pathlib import Path

from ..diagnostics import Diagnostic, FlowgraphError, error, quote
from ..formats.gltf.document import Document, Json, checked, objects, open_container
from ..formats.gltf.reader import read
from ..formats.gltf.upgrade import upgrade_document
from ..formats.gltf.upgrade.saving import replace_file
from ..formats.gltf_format import GltfFormat
from ..formats.loading import FORMATS, formats_in
from . import markup
from .embedding import detach_files
from .engine import files_for

NO_PHYSICS = Diagnostic("physics-unsupported", "warning", "The page does not move rigid bodies.")


def write_page(
    source: Path, target: Path, title: str | None = None, camera: str | None = None
) -> list[Diagnostic]:
    """Write the page for a .glb or .gltf, and return what was upgraded in its copy of the asset.

    NO_PHYSICS follows that if the asset has bodies. `camera` names the node that gives the first
    view. Raises FlowgraphError, and writes nothing, if the asset has errors or needs what the
    page cannot load.
    """
    document = _open_gltf(source)
    asset = read(document)
    if asset.errors:
        raise FlowgraphError(*asset.errors)
    changes = upgrade_document(document, asset)
    engine, files = files_for(document.json), detach_files(document)
    view = None if camera is None else _camera_node(document.json, camera)
    content = markup.page(title or source.stem, document.json, files, engine, view)
    try:
        if target.exists() and any(map(target.samefile, {source, *(each.path for each in files)})):
            raise error("unwritable", f"{target} is part of the asset, and is not replaced.")
        target.parent.mkdir(parents=True, exist_ok=True)
        replace_file(target.resolve(), content)
    except OSError as why:
        raise error("unwritable", f"{target} cannot be written: {why.strerror}.") from None
    return [*changes, NO_PHYSICS] if asset.scene.bodies else changes


def _open_gltf(source: Path) -> Document:
    """Open a glTF file. Raises FlowgraphError for a graph that is not in a glTF scene."""
    file = open_container(source)
    alone = [each for each in reversed(FORMATS) if each.recognises(file)]
    for each in [*alone, *formats_in(file.json)]:
        if not isinstance(each, GltfFormat):
            why = f"{source.name} has a {each.traits.name} graph, which a page cannot play."
            raise error("no-page", f"{why} It takes a .glb or .gltf with KHR_interactivity.")
    if alone and not (isinstance(file.json, dict) and "asset" in file.json):
        raise error("no-page", f"{source.name} is a graph without a scene, so nothing would show.")
    return checked(file)


def _camera_node(root: Json, name: str) -> int:
    """Return the index of the camera node of some name. Raises FlowgraphError."""
    for index, node in enumerate(objects(root, "nodes")):
        if "camera" in node and node.get("name") == name:
            return index
    raise error("no-page", f"The asset has no camera node named {quote(name)}.")
