"""An imported graph as plain trees, whose nodes name the data-blocks that its indices meant."""

from collections import Counter
from dataclasses import dataclass, field
from typing import NamedTuple

import bpy

from ...core.authoring.from_graph import read_imported, tree_from_graph
from ...core.authoring.model import ACTION, CAMERA, LIGHT, MATERIAL, OBJECT, Target, Tree
from ...core.formats.gltf.references import CAMERAS, LIGHTS, MATERIALS
from ...core.scene.model import ANIMATIONS, NODES
from ...core.view.names import Names
from .. import file_state
from ..storage.drafts import StoredDraft, arranged_pages
from ..storage.import_record import read_record
from ..storage.sources import load_repaired
from ..storage.stored import StoredAsset

KINDS = {NODES: OBJECT, MATERIALS: MATERIAL, ANIMATIONS: ACTION, LIGHTS: LIGHT, CAMERAS: CAMERA}


class Conversion(NamedTuple):
    tree: Tree
    revision: str
    targets: dict[str, Target]


@dataclass
class Conversions:
    by_graph: dict[tuple[int, int], Conversion] = field(default_factory=dict)
    """By the collection's session_uid, and the graph's index."""


_made = file_state.part(Conversions)


def draft_of(stored: StoredAsset, graph: int) -> StoredDraft | None:
    """Return a graph as release 1.0 has edited it, if it has."""
    return next((each for each in stored.drafts if each.graph == graph), None)


def converted_tree(stored: StoredAsset, graph: int) -> Tree:
    """Return a glTF graph, or its draft, as a tree. Raises FlowgraphError if it is too damaged."""
    key, targets = (stored.collection.session_uid, graph), imported_targets(stored)
    known = _made.by_graph.get(key)
    if known is None or (known.revision, known.targets) != (stored.revision, targets):
        scene, draft = stored.load_source().scene, draft_of(stored, graph)
        source = draft.read(scene) if draft else read_imported(*load_repaired(stored.source), graph)
        own = {pointer: each.bone or each.name for pointer, each in targets.items()}
        tree = tree_from_graph(
            source,
            stored.collection.name,
            Names(source.graph, scene, own),
            targets.get,
            arranged_pages(stored.pages, graph),
        )
        known = _made.by_graph[key] = Conversion(tree, stored.revision, targets)
    return known.tree


def imported_targets(stored: StoredAsset) -> dict[str, Target]:
    """Return a target for each pointer that has one data-block, which it shares with no other."""
    record = read_record(stored)
    blocks: dict[int, bpy.types.ID] = {e.id.session_uid: e.id for e in stored.blocks if e.id}
    meant = {
        pointer: (own[0], "") for pointer, own in record.blocks_by_owner().items() if len(own) == 1
    }
    for index, node in enumerate(record.nodes):
        meant[f"{NODES}/{index}"] = (node.carrier, node.bone.name if node.bone else "")
    counts = Counter(meant.values())
    return {
        pointer: Target(KINDS[pointer.rpartition("/")[0]], uid, blocks[uid].name, bone)
        for pointer, (uid, bone) in meant.items()
        if uid in blocks and counts[uid, bone] == 1 and _has(blocks[uid], bone)
    }


def _has(block: bpy.types.ID, bone: str) -> bool:
    """Whether a bone still has the name that it was imported with. If not, its index finds it."""
    pose = getattr(block, "pose", None)
    return not bone or (pose is not None and bone in pose.bones)
