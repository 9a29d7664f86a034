"""Between Blender's pickers and the pointers, indices and references in a node."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import bpy

from ...core.formats.gltf.editing import edits
from ...core.formats.gltf.editing.choices import properties_of
from ...core.graph import Constant, Link, Node
from ...core.scene.model import ANIMATIONS, NODES
from ...core.scene_usage import ANY, pattern_of
from ...core.values import NULL, Value
from ...core.view.names import owner_of
from .. import file_state
from ..bindings.binding import BindingContext
from ..bindings.scene_sync import SceneSync
from ..io import actions
from ..io.scene_mapper import SceneMapper
from . import editor_state
from .editor_state import EditorState

PICKERS = ("object", "material", "light", "camera", "action")
"""A node's properties, each named as Blender names the type of its data-block."""


@dataclass
class EditState:
    """What is being done to the tree."""

    is_mirroring: bool = False
    """While the tree is being made to match the graph, nothing that happens to it is the user's."""
    refusals: dict[int, str] = field(default_factory=dict)
    """By node: why the last thing that was tried on it was not done."""


state = file_state.part(EditState)


@contextmanager
def noting_refusal(node: Any) -> Iterator[None]:
    state.refusals.pop(node.index, None)
    try:
        yield
    except ValueError as why:
        state.refusals[node.index] = f"Not done: {why}."
        if editor_state.opened.current:
            editor_state.opened.current.version += 1


def pointer_in(node: Node) -> str | None:
    """What its pickers stand for; None if the node computes that."""
    if "nodeIndex" in node.config:
        return f"{NODES}/{node.config['nodeIndex']}"
    pattern = pattern_of(node) if "pointer" in node.config else ANY
    return None if ANY in pattern.split("/") else pattern


def picker_for(socket: str, reference: str) -> str:
    if reference.startswith(ANIMATIONS) or (socket == "animation" and reference == NULL):
        return "action"
    is_node = reference.rpartition("/")[0] == NODES
    return (
        "object" if is_node or (reference == NULL and socket not in ("event", "delay")) else "text"
    )


def enlist(shown: EditorState, block: Any, bone: str = "") -> str:
    """Raises ValueError for what the asset cannot hold."""
    mapper = SceneMapper(shown.stored, bpy.context.scene)
    pointer = mapper.pointer_for(block, bone)
    mapper.save()
    return pointer


def node_for(shown: EditorState, block: Any) -> int:
    return int(enlist(shown, block).rpartition("/")[2])


def provide(shown: EditorState, pointer: str) -> None:
    mapper = SceneMapper(shown.stored, bpy.context.scene)
    mapper.provide(pointer)
    mapper.save()


def present_value(shown: EditorState, pointer: str) -> Value:
    """What the scene has for a property that can be written."""
    model = shown.draft.scene
    sync, slot = (
        SceneSync(BindingContext(shown.stored, model, bpy.context.scene)),
        model.stored[pointer].slot,
    )
    value = dict(sync.read(sync.bindings([slot]), model.initial)).get(slot, model.initial[slot])
    if isinstance(value, tuple):
        return tuple(round(each, 6) + 0.0 for each in value)
    return round(value, 6) if isinstance(value, float) else value


def retarget(node: Any, block: Any) -> None:
    """A node's picker has changed."""
    if state.is_mirroring or (shown := editor_state.opened.current) is None or not node.is_current:
        return
    with noting_refusal(node), shown.editing() as draft:
        is_armature = block and block.id_type == "OBJECT" and block.pose
        bone = node.bone if is_armature and node.bone in block.pose.bones else ""
        owner, read = enlist(shown, block, bone) if block else "", shown.graph.nodes[node.index]
        if "nodeIndex" in read.config:
            edits.configure(draft, node.index, nodeIndex=int(owner.rpartition("/")[2] or -1))
            return
        old = pointer_in(read) or ""
        path = old.removeprefix(owner_of(old))
        choices = [each.pointer for each in properties_of(draft.scene, owner, read.op)]
        if owner and not choices:
            raise ValueError(f"{block.name} has no property that this node can use")
        point(
            shown, node.index, owner and (owner + path if owner + path in choices else choices[0])
        )


def point(shown: EditorState, index: int, pointer: str) -> None:
    """Within an edit. For another kind of property, a constant starts as the scene has it."""
    draft, read = shown.draft, shown.graph.nodes[index]
    old = pointer_in(read) or ""
    provide(shown, pointer)
    found = draft.scene.find(pointer)
    edits.configure(draft, index, pointer=pointer, **({"type": found.type} if found else {}))
    is_constant = isinstance(draft.graph.nodes[index].inputs.get("value"), Constant)
    is_other = old.removeprefix(owner_of(old)) != pointer.removeprefix(owner_of(pointer))
    if is_constant and is_other and pointer in draft.scene.stored:
        edits.set_constant(draft, Link(index, "value"), present_value(shown, pointer))


def refer(socket: Any, block: Any) -> None:
    """A socket's picker has changed. An animation that is to start plays to its end."""
    node = socket.node
    if state.is_mirroring or (shown := editor_state.opened.current) is None or not node.is_current:
        return
    with noting_refusal(node), shown.editing() as draft:
        reference = enlist(shown, block) if block else NULL
        edits.set_constant(draft, Link(node.index, socket.key), reference)
        read = draft.graph.nodes[node.index]
        if read.op == "animation/start" and isinstance(read.inputs["endTime"], Constant):
            scene = actions.playable(shown.stored, bpy.context.scene).scene
            if animation := scene.animations.get(reference):
                edits.set_constant(draft, Link(node.index, "endTime"), animation.max_time)
