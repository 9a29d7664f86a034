"""Keeps the shape that modifiers give an object, while it or an object that they use moves.

A file has the mesh as it was exported. So each such modifier gets a copy of its object, which is
fixed to the modifier's owner.
"""

from bpy.types import Object

from ..bindings import authored_values
from ..bindings.fields import Field, NamedItem
from ..scene_map import dependencies
from ..scene_map.copying import temporary_copy


def hold_modifiers(owner: Object) -> None:
    """Make an object's modifiers see their objects where those are now, relative to it."""
    for modifier, name in list(dependencies.modifier_fields(owner)):
        target = getattr(modifier, name)
        copy: Object = temporary_copy(target)
        copy.animation_data_clear()
        copy.constraints.clear()
        copy.parent, copy.parent_type = owner, "OBJECT"
        relative = owner.matrix_world.inverted_safe() @ target.matrix_world
        copy.matrix_parent_inverse = relative @ copy.matrix_basis.inverted_safe()
        member, changes = NamedItem.of(owner, "modifiers", modifier.name), {name: copy}
        if modifier.type == "HOOK":  # Choosing its object resets this.
            changes["matrix_inverse"] = Field(owner, "matrix_inverse", member).get()
        authored_values.override((Field(owner, key, member), v) for key, v in changes.items())
