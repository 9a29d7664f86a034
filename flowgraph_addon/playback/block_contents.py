"""Reads what the user can edit in a material, light, camera or node group, to compare it later."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple, TypeAlias

import bpy
from bpy.types import ID, NodeSocket, NodeTree, bpy_prop_collection, bpy_struct

from ..bindings import authored_values, fcurves
from ..bindings.fields import GONE, Field, FieldValue
from ..scene_map.blocks import TEMPORARY
from ..scene_map.dependencies import animation_data_of, drivers_of

UNEDITABLE = {*ID.bl_rna.properties.keys(), *bpy.types.Node.bl_rna.properties.keys()} - {"mute"}
"""The properties that do not count: names, and what only arranges or selects a node."""
NESTED = ("color_ramp", "elements", "mapping", "curves", "points", "image_user", "dof")
"""The properties that hold further settings."""
NOT_SETTINGS = {"select", "frame_current"}
"""The properties of nested structs that change without an edit."""
Part: TypeAlias = "tuple[str, bpy_struct[Any]]"
"""A struct in a data-block, after its path."""


class Address(NamedTuple):
    """A value in a data-block, in terms that hold for its copies too."""

    path: str
    attribute: str


class Contents(NamedTuple):
    """What the user can edit in a data-block."""

    values: dict[Address, FieldValue]
    """The values that can be set in another data-block one by one."""
    structure: set[tuple[object, ...]]
    """All else: nodes, links, ramps, curves, drivers, and the data-blocks that it uses."""


def contents_of(block: ID) -> Contents:
    """Return a data-block's contents, without the values that a graph or an F-curve sets."""
    found, owners = Contents({}, set()), list[Part]([("", block)])
    played = set(_played(block))
    for prefix, tree in trees_of(block):
        for node in tree.nodes:
            parts = (node, *node.inputs, *node.outputs[:1])
            owners += [(prefix + each.path_from_id(), each) for each in parts]
            found.structure.add((prefix, node.name))
        for link in tree.links:
            ends = link.from_socket.path_from_id(), link.to_socket.path_from_id()
            found.structure.add((prefix, *ends, link.is_muted))
    for prefix, holder in (("", block), *trees_of(block)):
        played.update(_animated(holder))
        found.structure.update((prefix, each) for each in _animation(holder))
    nested = dict(each for path, owner in owners for each in _nested(path, owner))
    for path, owner in (*owners, *nested.items()):
        for name, value in _settings(owner):
            if (owner.as_pointer(), name) in played:
                continue
            if isinstance(value, ID):
                found.structure.add((path, name, value.session_uid))
            elif value is None or path in nested:
                found.structure.add((path, name, value))
            else:
                found.values[Address(path, name)] = value
    return found


def trees_of(owner: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield a block's node tree and the temporary groups in it, each with the start of its path."""
    is_tree = isinstance(owner, NodeTree)
    if tree := owner if is_tree else getattr(owner, "node_tree", None):
        prefix += "" if is_tree else "node_tree."
        yield prefix, tree
        for node in tree.nodes:
            if getattr(node, "node_tree", None) and node.node_tree.get(TEMPORARY):
                yield from trees_of(node, f"{prefix}{node.path_from_id()}.")


def _played(block: ID) -> Iterator[tuple[int, str]]:
    """Yield the owner's address and the name of each property that a graph has changed."""
    for each in authored_values.recorded_on(block) if not isinstance(block, NodeTree) else ():
        with suppress(*GONE):
            yield each.owner().as_pointer(), each.attribute


def _animated(block: ID) -> Iterator[tuple[int, str]]:
    """Yield the owner's address and the name of each property that has an F-curve."""
    if data := getattr(block, "animation_data", None):
        users = (data, *(strip for track in data.nla_tracks for strip in track.strips))
        keyed = (curve for user in users for curve in fcurves.action_curves(user) or ())
        for curve in (*keyed, *data.drivers):
            path, _, name = curve.data_path.rpartition(".")
            with suppress(*GONE):
                yield Field(block, name, path=path).owner().as_pointer(), name


def _animation(block: ID) -> Iterator[object]:
    """Yield which Actions and drivers a data-block has. It shares the former with its original."""
    actions = (data.action for _, data in animation_data_of(block))
    yield from (each.session_uid for each in actions if each)
    for _, curve in drivers_of(block):
        yield curve.data_path, curve.array_index, curve.driver and curve.driver.expression


def _nested(path: str, owner: object) -> Iterator[Part]:
    """Yield the structs inside another, such as the stops of a ramp, each with its path."""
    for name in NESTED:
        held = getattr(owner, name, None)
        for position, each in enumerate(held if isinstance(held, bpy_prop_collection) else [held]):
            if isinstance(each, bpy_struct):
                yield (inner := f"{path}.{name}[{position}]"), each
                yield from _nested(inner, each)


def _settings(owner: Any) -> Iterator[tuple[str, FieldValue]]:
    properties = owner.bl_rna.properties
    if isinstance(owner, NodeSocket):
        names = ["default_value"] if "default_value" in properties else []
    else:
        own = (e for e in properties if not (e.is_readonly or e.is_runtime))
        skipped = UNEDITABLE if isinstance(owner, ID | bpy.types.Node) else NOT_SETTINGS
        names = [e.identifier for e in own if e.identifier not in skipped]
    for name in names:
        value = getattr(owner, name)
        yield name, value[:] if getattr(properties[name], "is_array", False) else value
