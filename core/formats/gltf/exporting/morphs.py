"""Gives exported meshes the morph targets that a graph or its animations count on, in its order."""

from collections.abc import Iterable

from ....diagnostics import error
from ....scene.model import NODES
from ..document import Json, dig
from .matches import GraphScene


def ordered_nodes(scene: GraphScene, counts: Iterable[int]) -> dict[int, bool]:
    """Return the nodes whose order of targets counts, each with whether the graph uses one.

    `counts` has the number of morph targets of each node.
    """
    model, found = scene.asset.scene, {}
    animated = {slot for each in model.animations.values() for slot in each.slots}
    for index, count in enumerate(counts):
        slots = [model.stored[f"{NODES}/{index}/weights/{k}"].slot for k in range(count)]
        if (is_used := not scene.used.isdisjoint(slots)) or not animated.isdisjoint(slots):
            found[index] = is_used
    return found


def arrange_morphs(root: Json, scenes: Iterable[GraphScene]) -> None:
    """Give each mesh its order. The exporter's own animations have to be in that already.

    Raises FlowgraphError where the export lacks targets that a graph uses.
    """
    orders: dict[int, list[str | None]] = {}
    for scene in scenes:
        for index, is_used in ordered_nodes(scene, (len(e.morphs) for e in scene.nodes)).items():
            wanted, name = list(scene.nodes[index].morphs), scene.node_name(index)
            holders = (root["nodes"][each] for each in scene.contents.get(index, ()))
            for mesh in {each["mesh"] for each in holders if "mesh" in each}:
                if orders.setdefault(mesh, wanted) != wanted:
                    why = f"Two assets play the shape keys of {name}, in different orders."
                    raise error("not-exported", f"{why} Give each its own copy of the mesh.")
                if is_used or dig(root["meshes"][mesh], "extras/targetNames"):
                    _arrange(root, mesh, wanted, name)


def morph_holders(root: Json, scene: GraphScene) -> dict[int, list[int]]:
    """Return, for each node with morph targets, the file's nodes that have its mesh."""
    morphing = (index for index, each in enumerate(scene.nodes) if each.morphs)
    nodes = root["nodes"]
    found = {i: [n for n in scene.contents.get(i, ()) if "mesh" in nodes[n]] for i in morphing}
    return {index: holders for index, holders in found.items() if holders}


def _arrange(root: Json, index: int, wanted: list[str | None], name: str) -> None:
    mesh = root["meshes"][index]
    present = dig(mesh, "extras/targetNames") or []
    if not set(present).issuperset(filter(None, wanted)):
        why = f"The graph plays the shape keys of {name}, and the export has left them out."
        raise error("not-exported", f"{why} Turn Apply Modifiers off, and Shape Keys on.")
    if present == [each or "" for each in wanted]:
        return
    order = [present.index(each) if each else None for each in wanted]
    for primitive in mesh["primitives"]:
        count = root["accessors"][primitive["attributes"]["POSITION"]]["count"]
        old = primitive.get("targets", [])
        primitive["targets"] = [_still(root, count) if k is None else old[k] for k in order]
    weights = mesh.get("weights") or [0.0] * len(present)
    mesh["weights"] = [0.0 if k is None else weights[k] for k in order]
    mesh.setdefault("extras", {})["targetNames"] = [each or "" for each in wanted]


def _still(root: Json, count: int) -> Json:
    """Return a morph target that moves nothing. An accessor without data is all zeros."""
    bounds = {"min": [0, 0, 0], "max": [0, 0, 0]}
    root["accessors"].append({"componentType": 5126, "type": "VEC3", "count": count, **bounds})
    return {"POSITION": len(root["accessors"]) - 1}
