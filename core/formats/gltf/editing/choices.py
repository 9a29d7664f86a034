"""The properties that a pointer node can be given."""

import re
from typing import NamedTuple

from ....scene.model import NODES, SceneModel
from ....values import WIDTHS
from ..properties import FLAGS, TRS
from ..references import MATERIALS

WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")
NOISE = re.compile(r"extensions/\w+/|pbrMetallicRoughness/|perspective/|orthographic/|Factor\Z")
POSSIBLE = {
    NODES: [*TRS, *(f"extensions/{extension}/{flag}" for flag, extension in FLAGS.items())],
    MATERIALS: [
        *(f"pbrMetallicRoughness/{name}Factor" for name in ("baseColor", "metallic", "roughness")),
        "emissiveFactor",
        "extensions/KHR_materials_emissive_strength/emissiveStrength",
    ],
}
"""What any member of a collection can be made to have."""


class Choice(NamedTuple):
    pointer: str
    title: str


def properties_of(scene: SceneModel, owner: str, op: str) -> list[Choice]:
    """Of a node, a material or the like, those that suit a pointer operation."""
    if not owner:
        return []
    collection, is_read = owner.rpartition("/")[0], op == "pointer/get"
    own = [
        p
        for p, each in scene.stored.items()
        if p.startswith(f"{owner}/") and (is_read or each.mutable)
    ]
    pointers = [*(f"{owner}/{path}" for path in POSSIBLE.get(collection, ())), *own]
    if is_read and collection == NODES:
        pointers += [f"{owner}/matrix", f"{owner}/globalMatrix"]
    if op == "pointer/interpolate":
        eased = (p for p in pointers if p not in scene.stored or scene.stored[p].type in WIDTHS)
        pointers = [each for each in eased if each.rpartition("/")[2] not in FLAGS]
    return [Choice(each, title(each.removeprefix(owner))) for each in dict.fromkeys(pointers)]


def title(path: str) -> str:
    """`/pbrMetallicRoughness/baseColorFactor` is Base Color."""
    return " ".join(word.capitalize() for word in WORD.findall(NOISE.sub("", path)))
