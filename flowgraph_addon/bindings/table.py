"""The one table from pointers to Blender data."""

import re

from . import materials, nodes, optics
from .site import Binding, Site

ROWS = {
    pointer: row
    for family in (nodes, materials, optics)
    for row in family.ROWS
    for pointer in row.pointers
}
INDEX = re.compile(r"(?<=/)[0-9]+(?=/|\Z)")


def build(site: Site, pointer: str) -> list[Binding] | None:
    """The bindings that show a pointer, or None if Blender cannot show it."""
    row = ROWS.get(INDEX.sub("{}", pointer))
    return row.build(site, *map(int, INDEX.findall(pointer))) if row else None
