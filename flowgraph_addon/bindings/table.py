"""The one table from pointers to Blender data."""

import re

from . import lights_and_cameras, materials, nodes
from .binding import Binding, BindingContext

RULES = {
    pointer: row
    for family in (nodes, materials, lights_and_cameras)
    for row in family.RULES
    for pointer in row.pointers
}
INDEX = re.compile(r"(?<=/)[0-9]+(?=/|\Z)")


def build(bound: BindingContext, pointer: str) -> list[Binding] | None:
    """The bindings that show a pointer, or None if Blender cannot show it."""
    row = RULES.get(INDEX.sub("{}", pointer))
    return row.build(bound, *map(int, INDEX.findall(pointer))) if row else None
