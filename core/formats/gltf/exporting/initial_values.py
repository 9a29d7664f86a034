"""Writes the values with which a graph's scene starts into an exported file."""

from math import isfinite

from ....scene.model import NODES
from ....values import Value
from ..document import Json, dig
from ..properties import FLAGS, PHYSICS, SHAPES, TRS
from ..read_only_properties import value_at
from ..references import LIGHTS
from .matches import MISSING, GraphScene

STRENGTH = "KHR_materials_emissive_strength"
NEEDS_PARENT = ("spot", "perspective", "orthographic")


def write_values(root: Json, scene: GraphScene, foreign: set[int]) -> None:
    """Write the flags, and all that the graphs use. `foreign` nodes are another asset's."""
    model = scene.asset.scene
    _write_flags(root, scene, foreign)
    for slot in sorted(scene.used):
        pointer = model.pointers[slot]
        parts = pointer.split("/")
        if not model.stored[pointer].mutable or parts[-1] in FLAGS:
            continue
        if PHYSICS in parts or SHAPES in parts:  # These come with the bodies.
            continue
        if parts[1] == "nodes" and parts[3] == "weights":
            _write_weights(root, scene, int(parts[2]))
        elif parts[1] != "nodes" or parts[3] not in TRS:
            for placed in scene.everywhere_in_file(pointer):
                _write(root, scene, pointer, placed)


def _write_flags(root: Json, scene: GraphScene, foreign: set[int]) -> None:
    nodes, model = root["nodes"], scene.asset.scene
    for index, (match, own) in enumerate(zip(scene.nodes, scene.indices[NODES], strict=True)):
        for flag, name in FLAGS.items() if own != MISSING else ():
            slot = model.flags[flag].get(index)
            if own in foreign and slot not in scene.used:
                continue
            is_on = slot is None or scene.values[slot]
            is_there = dig(scene.source["nodes"][index], f"extensions/{name}") is not None
            if match.is_imported or not is_on or is_there or slot in scene.used:
                for each in {own, *scene.contents.get(index, ())}:
                    _remove_extension(nodes[each], name)
            if not is_on or is_there or slot in scene.used:
                nodes[own].setdefault("extensions", {})[name] = {flag: is_on}


def _write_weights(root: Json, scene: GraphScene, index: int) -> None:
    stored = scene.asset.scene.stored
    for node in (root["nodes"][each] for each in scene.contents.get(index, ())):
        targets = value_at(root, f"/meshes/{node.get('mesh')}/primitives/0/targets") or ()
        slots = [stored.get(f"{NODES}/{index}/weights/{k}") for k in range(len(targets))]
        if slots:
            node["weights"] = [scene.values[each.slot] if each else 0.0 for each in slots]


def _write(root: Json, scene: GraphScene, pointer: str, placed: str) -> None:
    *within, key = placed.split("/")[1:]
    stored, owner = scene.asset.scene.stored, root
    value: Value = scene.values[stored[pointer].slot]
    is_known = stored[pointer].slot in scene.known
    for name in within:
        if isinstance(owner, list):
            owner = owner[int(name)]
        elif name not in owner and (name.endswith("Texture") or name in NEEDS_PARENT):
            return  # The check of the finished file names the node that needs it, if one does.
        else:
            owner = owner.setdefault(name, {})
    if pointer.startswith(LIGHTS) and key == "intensity":
        value *= scene.intensity_factors.get(int(pointer.split("/")[-2]), 1.0)
    parts = value if isinstance(value, tuple) else (value,)
    if (is_known or key not in owner) and all(map(isfinite, parts)):
        owner[key] = list(value) if isinstance(value, tuple) else value
    if key == "emissiveFactor" and is_known:
        _remove_extension(owner, STRENGTH)
        if found := stored.get(pointer.replace(key, f"extensions/{STRENGTH}/emissiveStrength")):
            strength = {"emissiveStrength": scene.values[found.slot]}
            owner.setdefault("extensions", {})[STRENGTH] = strength


def _remove_extension(item: Json, name: str) -> None:
    if name in item.get("extensions", ()):
        del item["extensions"][name]
        if not item["extensions"]:
            del item["extensions"]
