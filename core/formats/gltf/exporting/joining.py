"""The join: adds graphs, and all that they need, to the JSON of an exported file."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from ....asset import ALL_GRAPHS
from ....diagnostics import FlowgraphError, error, quote
from ....scene.model import ANIMATIONS, NODES
from ....values import Vector, as_int
from ..document import EXTENSION, Document, Json, dig
from ..properties import FLAGS, PHYSICS, SHAPES, UNSAMPLED
from ..read_only_properties import ROOT, value_at
from ..reader import read
from ..references import CAMERAS, LIGHTS, MATERIALS, references
from ..subjects import unlisted_extensions
from .animations import add_animations
from .babylon_faults import avoid_babylon_faults
from .bodies import DRAFT, add_bodies, remove_other_bodies, world_scale
from .coinciding_meshes import put_reacting_first
from .file_nodes import FileNodes
from .graph_fitting import GraphFit, fit_graph
from .graph_merging import merge_graphs, merge_graphs_of_file
from .hierarchy import NodeFitter, keep_identity
from .initial_values import write_values
from .kept_extensions import keep_extensions
from .matches import MISSING, GraphScene
from .members import MemberFitter
from .morphs import arrange_morphs, morph_holders
from .ordering import ForeignLink, reorder
from .picked_looks import name_picked_objects
from .rest_shears import undo_during_animations
from .skin_ancestors import check_skin_ancestors
from .vertex_inputs import remove_carried_colours

BY_USERS = {"/meshes": "mesh", "/skins": "skin"}
"""The collections whose items are known by the nodes that have them."""


class ExportedFile(NamedTuple):
    """What the exporter has made."""

    root: Json
    home: int
    """The index of the scene that the graphs are in."""
    origin: Vector | None = None
    """The point that the exporter has moved to the origin, if any."""
    foreign: Sequence[ForeignLink] = ()


def join(file: ExportedFile, scenes: list[GraphScene]) -> list[str]:
    """Change a file's JSON to play some graphs side by side, and return warnings.

    Raises FlowgraphError if the file cannot do what they do.
    """
    root, nodes = file.root, FileNodes(file.root)
    if any(each.bodies is not None for each in scenes):
        remove_other_bodies(root)
    fitter, members = NodeFitter(nodes, file.home, file.origin), MemberFitter(root, nodes)
    spaces = [fitter.fit(each) for each in scenes]
    check_skin_ancestors(nodes, scenes)
    arrange_morphs(root, scenes)
    for scene in scenes:
        members.fit(scene)
    for scene in scenes:
        members.note_copies(scene)
        members.add_variants(scene, scenes)
    remove_carried_colours(root)
    dissolved = fitter.dissolve_wrappers(scenes)
    spaces = [_moved_space(each, dissolved, fitter) for each in spaces]
    nodes.write()
    undo_during_animations(root, fitter.shears)
    moved = _renumber(file, scenes, NODES, fitter.merged)
    for scene in scenes:
        # One asset's wrapper may be a node of another graph, which does not name it.
        kept = ((i, own) for i, own in scene.contents.items() if own[0] not in dissolved)
        scene.contents = {i: [moved[n] for n in own] for i, own in kept}
    for collection in (MATERIALS, CAMERAS, LIGHTS):
        _renumber(file, scenes, collection, members.twins[collection])
    _match_by_users(file, scenes)
    imported: set[int] = set()
    for scene in scenes:
        write_values(root, scene, imported)
        imported.update(scene.indices[NODES][: scene.imported.get(NODES, 0)])
    add_animations(root, scenes)
    _restore_scenes(root, scenes[0], file.home)
    spaces = [None if each is None else moved[each] for each in spaces]
    add_bodies(root, scenes, spaces)
    warnings = _add_graphs(root, scenes, spaces)
    put_reacting_first(root)
    avoid_babylon_faults(root, any(each.is_edited for each in scenes))
    list_extensions(root, scenes)
    _check(root, scenes)
    return [*warnings, DRAFT] if PHYSICS in root["extensionsUsed"] else warnings


def _moved_space(space: int | None, dissolved: dict[int, int], fitter: NodeFitter) -> int | None:
    """Return the node that stands for an asset's global space, unless that is the file's."""
    while space in dissolved:
        space = dissolved[space]
    above, file = list(fitter.file.ancestry(space)), fitter.file
    is_still = all(file.is_identity(each) and each not in fitter.claimed for each in above)
    return None if is_still else space


def _renumber(
    file: ExportedFile, scenes: list[GraphScene], collection: str, twins: dict[int, int | None]
) -> dict[int, int]:
    """Give each imported asset a block of indices in its own order; the first its very indices."""
    own = (s.indices[collection][: s.imported.get(collection, 0)] for s in scenes)
    kept = (twins.get(each, each) for indices in own for each in indices if each != MISSING)
    places = [each for each in dict.fromkeys(kept) if each is not None]
    if not (places or twins):
        return {index: index for index in range(len(value_at(file.root, collection) or ()))}
    moved = reorder(file.root, collection, places, twins, file.foreign)
    for scene in scenes:
        scene.indices[collection] = [moved.get(each, MISSING) for each in scene.indices[collection]]
        for copies in scene.material_copies.values() if collection == MATERIALS else ():
            copies[:] = map(moved.__getitem__, copies)
    return moved


def _match_by_users(file: ExportedFile, scenes: list[GraphScene]) -> None:
    """Find and renumber the meshes and skins. They have no stand-ins, so some may be missing."""
    root = file.root
    for collection, key in BY_USERS.items():
        for scene in scenes:
            indices = [MISSING] * len(value_at(scene.source, collection) or ())
            for index, own in reversed(list(enumerate(scene.source.get("nodes", ())))):
                found = [root["nodes"][each].get(key) for each in scene.contents.get(index, ())]
                if key in own and (found := [each for each in found if each is not None]):
                    indices[int(own[key])] = found[0]
            scene.indices[collection] = indices
        _renumber(file, scenes, collection, {})
    for scene in (each for each in scenes if any(kind == "/skins" for kind, _ in each.named)):
        _restore_skins(root, scene)


def _restore_skins(root: Json, scene: GraphScene) -> None:
    nodes = scene.indices[NODES]
    for index, own in enumerate(scene.source.get("skins", ())):
        skin = value_at(root, scene.in_file(f"/skins/{index}") or "/none")
        if skin is None or skin["joints"] != [nodes[int(each)] for each in own.get("joints", ())]:
            why = f"The graph reads skins, and skin {index} would not keep its joints."
            raise error("not-exported", why, f"/skins/{index}")
        skin.update({"name": own["name"]} if "name" in own else {})
        skin.update({"skeleton": nodes[int(own["skeleton"])]} if "skeleton" in own else {})


def _restore_scenes(root: Json, scene: GraphScene, home: int) -> None:
    """Give the file the other scenes, the names and the extras of the first imported asset."""
    source, scenes, active = scene.source, root["scenes"], root["scenes"][root.get("scene", 0)]
    own, default = source.get("scenes", ()), as_int(source.get("scene", 0)) or 0
    if not (any(each.is_imported for each in scene.nodes) and default < len(own)):
        return
    keep_identity(scenes[home], own[default], own[default].get("name") or scenes[home].get("name"))
    first = [scenes[home] if index == default else dict(each) for index, each in enumerate(own)]
    for each in (each for each in first if each is not scenes[home] and "nodes" in each):
        each["nodes"] = [scene.indices[NODES][int(index)] for index in each["nodes"]]
    root["scenes"] = [*first, *(each for index, each in enumerate(scenes) if index != home)]
    root["scene"] = next(index for index, each in enumerate(root["scenes"]) if each is active)


def _add_graphs(root: Json, scenes: list[GraphScene], spaces: list[int | None]) -> list[str]:
    warnings, fitted, is_alone = [], [], len(scenes) == 1
    for scene, space in zip(scenes, spaces, strict=True):
        plays_all = scene.asset.default_graph == ALL_GRAPHS
        chosen = (
            scene.graphs if is_alone or plays_all else [scene.graphs[scene.asset.default_graph]]
        )
        graphs = [dict(each) for each in chosen]
        nodes, materials = scene.indices[NODES], scene.indices[MATERIALS]
        lost = keep_extensions(
            root, scene.source, graphs, nodes, materials, scene.views.__getitem__
        )
        if lost:
            warnings.append(f"Blender does not keep {', '.join(lost)}, which {scene.name} had.")
        counts = {c: len(each) for c, each in scene.indices.items()}
        lengths = {c: n for c, n in counts.items() if n != len(value_at(root, c) or ())}
        fit = GraphFit(
            scene.indices,
            lengths,
            is_alone,
            space,
            scene.intensity_factors,
            morph_holders(root, scene),
            [index for index in range(len(nodes)) if index not in scene.asset.scene.shown],
            scene.material_copies,
            world_scale(root, space) if scene.asset.scene.bodies else 1.0,
        )
        graphs = [name_picked_objects(fit_graph(each, fit), root, scene) for each in graphs]
        fitted += [merge_graphs_of_file(graphs)] if plays_all else graphs
    source = scenes[0].source
    extension = dig(source, f"extensions/{EXTENSION}") or {}
    graphs = fitted if is_alone else [merge_graphs(fitted)]
    default = scenes[0].asset.default_graph if len(graphs) > 1 else 0
    root.setdefault("extensions", {})[EXTENSION] = extension | {"graphs": graphs, "graph": default}
    if "extras" in source:
        keep_identity(root, {"extras": source["extras"]}, None)
    if notices := [
        each.source["asset"]["copyright"] for each in scenes if "copyright" in each.source["asset"]
    ]:
        root["asset"].setdefault("copyright", "; ".join(dict.fromkeys(map(str, notices))))
    return warnings


def list_extensions(root: Json, scenes: list[GraphScene]) -> None:
    """Drop what is empty, and list the extensions that the file has."""
    for key in [key for key, part in root.items() if part == []]:
        del root[key]
    if not value_at(root, LIGHTS):
        root["extensions"].pop("KHR_lights_punctual", None)
    present = _extensions_in(root) | set(unlisted_extensions({**root, "extensionsUsed": []}))
    # Some extensions have no object of their own, and a listed flag is there for every node.
    present |= set(root.get("extensionsUsed", ())) - {
        "KHR_lights_punctual",
        "KHR_animation_pointer",
    }
    required = set(root.pop("extensionsRequired", ()))
    for source in (each.source for each in scenes):
        present |= set(FLAGS.values()).intersection(source.get("extensionsUsed") or ())
        required |= {EXTENSION, *FLAGS.values(), PHYSICS, SHAPES}.intersection(
            source.get("extensionsRequired") or ()
        )
    root["extensionsUsed"] = sorted(present)
    if required := present & required:
        root["extensionsRequired"] = sorted(required)


def _extensions_in(value: Any) -> set[str]:
    found: set[str] = set()
    pending = [{key: part for key, part in value.items() if key != "extensions"}]
    pending += [{"extensions": value["extensions"] | {EXTENSION: {}}}]
    for each in pending:
        if isinstance(each.get("extensions"), dict):
            found.update(each["extensions"])
        for part in (part for key, part in each.items() if key != "extras"):
            pending += [x for x in (part if isinstance(part, list) else [part]) if type(x) is dict]
    return found


def _check(root: Json, scenes: list[GraphScene]) -> None:
    """Raise FlowgraphError if the file's graph is invalid, or lacks a property that it names."""
    unsampled = [{UNSAMPLED: True} for _ in root.get("animations", ())]
    written = read(Document({**root, "animations": unsampled}), strict=True)
    if faults := [each for each in written.errors if each.location.startswith(ROOT)]:
        raise FlowgraphError(*faults)
    for scene in scenes:
        holders = morph_holders(root, scene)
        for graph in scene.read_graphs:
            for node, collection, index, pointer in references(graph):
                is_gone = collection == NODES and index not in scene.contents
                if collection == ANIMATIONS or is_gone or not scene.asset.scene.find(pointer):
                    continue
                placed, weights = scene.in_file(pointer), pointer.partition("/weights")
                if collection == NODES and weights[1] and index in holders:
                    placed = f"{NODES}/{holders[index][0]}/weights{weights[2]}"
                if not written.scene.find(placed or ""):
                    why = f"The export lacks {quote(pointer)}, which {graph.describe(node)} uses."
                    raise error("not-exported", why, graph.locate(node))
