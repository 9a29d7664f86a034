"""Finds the Actions and sounds that a level's behaviours name, and the objects that they tint."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import bpy
from bpy.types import Action, Object

from ....core.formats.flowlab.identity import EXTENSION as FLOWLAB
from ....core.formats.flowlab.identity import TRAITS
from ....core.formats.gltf.document import Json, dig
from ....core.graph import Graph, Node
from ....core.scene.model import ANIMATIONS
from ...bindings.fcurves import action_users
from ...compiling.scene_mapper import SceneMapper
from ...nodes.targets import target_of
from ...playback.sounds import decode
from ...scene_map.dependencies import data_of
from .levels import COPY, type_name

if TYPE_CHECKING:
    from aud import Sound as Samples

    from ....core.formats.flowlab.behaviour_context import NodePlacement


def describe_media(mapper: SceneMapper, nodes: Mapping[Object, int]) -> None:
    """Give a program the Actions and the lengths of the sounds that its behaviours name."""
    graphs = (each for each in mapper.document.imported.graphs if each and each.format == TRAITS)
    names: set[str] = set()
    for graph in graphs:
        names.update(each.config["sound"] for each in graph.using("flowlab/Sound"))
        for node in graph.using("flowlab/Animation"):
            placement = _placement(node)
            types = {each.name for each in placement.level.types if placement.type in each.lineage}
            for each in (each for each in nodes if type_name(each) in types):
                _map_action(mapper, each, node.config["animation"])
    render = mapper.scopes.scene.render
    sounds = {name: _decoded(name) for name in sorted(names)}
    mapper.document.changed()["extensions"][FLOWLAB]["media"] = {
        "sounds": {name: s.length / s.specs[0] for name, s in sounds.items() if s and s.length},
        "framesPerSecond": render.fps / render.fps_base,
        "showsLooks": True,
    }


def sounds_of(root: Json) -> dict[str, "Samples"]:
    """Return the sounds that `describe_media` has found, by name."""
    found = {name: _decoded(name) for name in dig(root, f"extensions/{FLOWLAB}/media/sounds") or ()}
    return {name: samples for name, samples in found.items() if samples}


def tinted_nodes(graph: Graph) -> dict[int, bool]:
    """Return the nodes whose look a graph may change, each with whether it may blend."""
    found: dict[int, bool] = {}
    for node in graph.using("flowlab/Alpha", "flowlab/Colors", "flowlab/Blending"):
        placement = _placement(node)
        for each in placement.level.members[placement.type]:
            found[each] = found.get(each, False) or node.op == "flowlab/Blending"
    return found


def _placement(node: Node) -> "NodePlacement":
    from ....core.formats.flowlab.behaviour_context import PLACEMENT

    placement: NodePlacement = node.config[PLACEMENT]
    return placement


def _map_action(mapper: SceneMapper, each: Object, name: str) -> None:
    """Make the Action with a name an animation of an object, or of the child that has it."""
    action, holder = next(_held_actions(each, name), (bpy.data.actions.get(name), each))
    if action:
        index = mapper.animation(target_of(action), target_of(holder), ())
        mapper.document.item(ANIMATIONS, index)["name"] = name


def _held_actions(each: Object, name: str) -> Iterator[tuple[Action, Object]]:
    """Yield the Actions with a name that an object or its children have. `.001` may follow it."""
    for holder in (each, *each.children_recursive):
        for user in (user for block in (holder, *data_of(holder)) for user in action_users(block)):
            if name in (user.action.name, COPY.sub("", user.action.name)):
                yield user.action, holder


def _decoded(name: str) -> "Samples | None":
    """Return the samples of one of the file's sounds, or None if there are none to be read."""
    if (sound := bpy.data.sounds.get(name)) is None:
        return None
    if sound.packed_file:
        return decode(sound.packed_file.data)
    with suppress(OSError):
        return decode(Path(bpy.path.abspath(sound.filepath, library=sound.library)).read_bytes())
    return None
