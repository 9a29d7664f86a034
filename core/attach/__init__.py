"""Gives a file the graphs of another, bound by name: for files that an optimiser has stripped."""

from pathlib import Path
from typing import NamedTuple

from .. import gc_pause
from ..asset import Asset
from ..diagnostics import FlowgraphError, error, within
from ..formats import formats_in
from ..formats.gltf.bare_graph import is_bare
from ..formats.gltf.document import EXTENSION, Document, Json, checked, objects, open_container
from ..formats.gltf.exporting.babylon_faults import avoid_babylon_faults
from ..formats.gltf.exporting.graph_fitting import GraphFit, fit_graph
from ..formats.gltf.exporting.initial_values import write_values
from ..formats.gltf.exporting.joining import list_extensions
from ..formats.gltf.exporting.kept_extensions import extensions_named_in, keep_extensions
from ..formats.gltf.extension_data import KEPT_VIEW
from ..formats.gltf.read_only_properties import ROOT, value_at
from ..formats.gltf.reader import read
from ..formats.gltf.references import MATERIALS
from ..formats.gltf.upgrade import upgrade_document
from ..formats.gltf.upgrade.saving import save
from .animations import drop_dead_channels, fit_animations
from .appended_data import AppendedData
from .binding import NameBinding
from .bodies import restore_bodies
from .comparing import differences
from .flags import changed_flags
from .holders import follow_holders
from .materials import fit_materials
from .members import fit_members
from .nodes import fit_transforms, lost_nodes, restore_empties, return_skinned_meshes
from .refusals import Remedy, refusal, refuse
from .scene_file import SceneFile


class Attached(NamedTuple):
    """What attaching has done besides adding the graphs."""

    restored: list[str]
    """The nodes, materials and animations that were put back."""
    flags: list[str]
    """The node flags to which the target gave other values, such as `node "Lid" is not visible`."""
    dropped: list[str]
    """The source's extensions that the output lacks. No graph uses them."""


@gc_pause.paused()
def attach(source: Path, target: Path, output: Path) -> Attached:
    """Write the target's scene with the source's graphs.

    Raises FlowgraphError, and writes nothing, unless the output behaves as the source does.
    """
    with within(source.name):
        original, asset = _open_source(source)
        own = SceneFile(original.json)
    with within(target.name):
        document = _open_target(target)
        other, data = SceneFile(document.json), AppendedData(original, document)
    binding, root = NameBinding(asset, own, other), document.json
    refuse(lost_nodes(binding))
    refuse([*fit_materials(binding), *fit_transforms(binding)])
    restore_empties(binding)
    return_skinned_meshes(binding)
    refuse(fit_members(binding))
    flags = changed_flags(binding)
    write_values(root, binding.scene, set())
    restore_bodies(binding, data)
    fit_animations(binding, document, data)
    dropped = _add_graphs(binding, data)
    list_extensions(root, [binding.scene])
    document.appended = data.finish()
    _verify(binding, document)
    if _owners(binding):
        avoid_babylon_faults(root, is_edited=False)
    save(document, target, output, is_changed=True)
    dropped = [name for name in dropped if name not in root["extensionsUsed"]]
    return Attached(binding.restored, flags, dropped)


def _open_source(path: Path) -> tuple[Document, Asset]:
    """Open the file with the graphs, and upgrade it in memory."""
    document = open_container(path)
    if is_bare(document):
        raise error(
            "not-attached", "A graph without a scene has no names to bind by. Give a .glb or .gltf."
        )
    formats = formats_in(checked(document).json)
    if any(each.extension != EXTENSION for each in formats):
        raise error("not-attached", f"Only {EXTENSION} graphs can be attached.")
    asset = read(document)
    asset.graph()
    if upgrade_document(document, asset):
        asset = read(document, strict=True)
    if asset.errors:
        raise FlowgraphError(*asset.errors)
    return document, asset


def _open_target(path: Path) -> Document:
    """Open the file with the scene, without any graphs that it has."""
    document = checked(open_container(path))
    root = document.json
    if missing := list(document.missing_buffers()):
        raise FlowgraphError(*missing)
    for each in formats_in(root):
        del root["extensions"][each.extension]
    for node in objects(root, "nodes"):
        # glTF-Transform writes this where it quantises a mesh whose node has a scale of zero.
        if isinstance(node.get("rotation"), list) and None in node["rotation"]:
            del node["rotation"]
    drop_dead_channels(root)
    return document


def _owners(binding: NameBinding) -> dict[int, int]:
    """Return, for each of the target's nodes that only holds a mesh, the node that had it."""
    pairs = ((h, binding.nodes[i]) for i, own in binding.scene.contents.items() for h in own)
    return {holder: owner for holder, owner in pairs if holder != owner}


def _add_graphs(binding: NameBinding, data: AppendedData) -> list[str]:
    """Fit the graphs to the target, and return the extensions that are not put back."""
    scene, root = binding.scene, binding.target.root
    graphs: list[Json] = [dict(each) for each in scene.graphs]
    for view in objects(scene.source, "bufferViews"):
        view["extras"] = {KEPT_VIEW: True}
    materials = scene.indices[MATERIALS]
    lost = keep_extensions(root, scene.source, graphs, binding.nodes, materials, data.view)
    needed = {name for graph in graphs for name in extensions_named_in(graph)}
    needed.difference_update(root.get("extensionsUsed", ()))
    refuse(refusal(f"The graph uses {n}, which is gone.", Remedy.NONE) for n in lost if n in needed)
    counts = {collection: len(each) for collection, each in scene.indices.items()}
    lengths = {c: n for c, n in counts.items() if n != len(value_at(root, c) or ())}
    # A collection that has grown is still mapped, so that a computed index cannot reach the rest.
    fit = GraphFit(scene.indices, lengths, not lengths, morph_holders=scene.contents)
    graphs = [fit_graph(each, fit) for each in graphs]
    if owners := _owners(binding):
        model = SceneFile(root).model
        graphs = [follow_holders(each, owners, model) for each in graphs]
    root.setdefault("extensions", {})[EXTENSION] = value_at(scene.source, ROOT) | {"graphs": graphs}
    return lost


def _verify(binding: NameBinding, document: Document) -> None:
    """Raise FlowgraphError unless the output is valid, and has all that the graphs use."""
    written = read(document, strict=True)
    if written.errors:
        raise FlowgraphError(*written.errors)
    refuse(differences(binding, written.scene))
