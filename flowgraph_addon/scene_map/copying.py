"""Copies a set of data-blocks so that the copies depend on each other, and not on the originals."""

from collections.abc import Iterable, Mapping
from typing import Any

from bpy.types import ID, HookModifier, Key, Object

from .blocks import ORIGINAL, TEMPORARY
from .dependencies import constraints_of, drivers_of, group_nodes, target_fields
from .driver_inputs import inputs_of


def temporary_copy(block: ID) -> Any:
    """Return a copy that is removed when Play, or the work at hand, ends."""
    copy: Any = block.copy()
    copy.use_fake_user = False
    copy[ORIGINAL] = block.get(ORIGINAL, 0) if block.get(TEMPORARY) else block.session_uid
    copy[TEMPORARY] = True
    clear_own_data(copy)
    return copy


def clear_own_data(copy: Any) -> None:
    """Take the behaviours, and the record of authored values, off a copy that only shows."""
    for name in {"flowgraph_authored", "flowgraph_behaviours"} & set(copy.bl_rna.properties.keys()):
        copy.property_unset(name)
    copy.pop("flowgraph_authored_blocks", None)


def copy_together(blocks: Iterable[ID]) -> dict[ID, Any]:
    """Return a temporary copy of each data-block."""
    copies: dict[ID, Any] = {}
    for block in blocks:
        owner = block.user if isinstance(block, Key) else block
        if owner not in copies:
            copies[owner] = temporary_copy(owner)
        if keys := getattr(owner, "shape_keys", None):
            copies[keys] = copies[owner].shape_keys
    for copy in copies.values():
        relink_drivers(copy, copies)
        if isinstance(copy, Object):
            relink(copy, copies)
        for node in group_nodes(copy):
            _replace(node, "node_tree", copies)
    return copies


def relink_drivers(copy: ID, replacements: Mapping[ID, ID]) -> None:
    """Have a data-block's drivers read some replacements."""
    for each in [each for _, curve in drivers_of(copy) for each in inputs_of(curve)]:
        if each.block in replacements:
            each.point_at(replacements[each.block])
        else:
            _replace(each.target, "id", replacements)


def relink(copy: Object, replacements: Mapping[ID, ID]) -> None:
    """Point an object's parent, data, constraints and modifiers at some replacements."""
    if copy.parent in replacements:
        # Setting a parent resets these.
        kept = copy.parent_type, copy.parent_bone, copy.matrix_parent_inverse.copy()
        _replace(copy, "parent", replacements)
        copy.parent_type, copy.parent_bone, copy.matrix_parent_inverse = kept
    _replace(copy, "data", replacements)
    for constraint in constraints_of(copy):
        for holder, name in list(target_fields(constraint)):
            _replace(holder, name, replacements)
    for modifier in copy.modifiers:
        inverse = modifier.matrix_inverse.copy() if isinstance(modifier, HookModifier) else None
        for each in modifier.bl_rna.properties:
            if each.type == "POINTER" and not each.is_readonly:
                _replace(modifier, each.identifier, replacements)
        for each in getattr(modifier, "projectors", ()):
            _replace(each, "object", replacements)
        if isinstance(modifier, HookModifier) and inverse:  # Choosing its object resets this.
            modifier.matrix_inverse = inverse


def _replace(owner: object, name: str, replacements: Mapping[ID, ID]) -> None:
    old = getattr(owner, name)
    if isinstance(old, ID) and old in replacements:
        setattr(owner, name, replacements[old])
