"""The one table from pointers to Blender data."""

import re

from . import bodies, lights_and_cameras, materials, nodes
from .binding import Binding, BindingContext

RULES = {
    pointer: rule
    for family in (nodes, materials, lights_and_cameras, bodies)
    for rule in family.RULES
    for pointer in rule.pointers
}
INDEX = re.compile(r"(?<=/)[0-9]+(?=/|\Z)")


def build(bound: BindingContext, pointer: str) -> list[Binding] | None:
    """Return the bindings that show a pointer, or None if Blender cannot show it."""
    rule = RULES.get(INDEX.sub("{}", pointer))
    return rule.build(bound, *map(int, INDEX.findall(pointer))) if rule else None
