"""Exports the vertex colours that a material reads which a graph switches a mesh to.

The exporter writes only those that the mesh's own materials read, and whitens others. So they go
through it as custom attributes of a temporary mesh, which the join turns into colours.
"""

from collections.abc import Iterable
from copy import copy
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Material, Mesh, Object
from numpy.typing import NDArray

from ...core.formats.gltf.exporting.vertex_inputs import CARRIED_COLOURS
from ..bindings import authored_values
from ..bindings.fields import Field
from ..bindings.shader_sockets import ShaderSockets
from ..scene_map.copying import temporary_copy
from . import stock
from .relative_shape_keys import NAME
from .stock import Settings

ATTRIBUTES = "gltf_attributes"
ALPHA = "_ALPHA"
"""How the name of an attribute ends that has the fourth component of another."""
NONE = -1


class ColoursRead(NamedTuple):
    """The positions of the colour attributes that a material reads of a mesh."""

    colour: int
    alpha: int

    @classmethod
    def of(cls, material: Material, mesh: Mesh) -> "ColoursRead":
        shader, own = ShaderSockets(material), mesh.color_attributes
        names = (shader.layer(shader.input(e), "VERTEX_COLOR") for e in ("Base Color", "Alpha"))
        return cls(*(NONE if e is None else own.find(e or own.default_color_name) for e in names))

    @property
    def attribute(self) -> str | None:
        """The name of the custom attribute for them."""
        return f"{CARRIED_COLOURS}{self.colour + 1}_{self.alpha + 1}" if max(self) != NONE else None


class CarriedColours:
    """The custom attributes of one export. The exporter calls the `gather` methods."""

    def __init__(self, switched: Iterable[tuple[Object, Material]], settings: Settings) -> None:
        self._keeps_others = settings[ATTRIBUTES]
        self._primitives: list[Any] = []
        copies: dict[Object, Mesh] = {}
        by_original: dict[Mesh, Mesh] = {}
        for each, material in switched if settings["gltf_vertex_color"] != "NONE" else ():
            mesh = each.data
            if isinstance(mesh, Mesh) and mesh.color_attributes:
                read = ColoursRead.of(material, mesh)
                if read.attribute:
                    copies[each] = by_original[mesh] = by_original.get(mesh) or _named_copy(mesh)
                    _add_attributes(copies[each], read.attribute, read)
        authored_values.override((Field(each, "data"), mesh) for each, mesh in copies.items())
        self.is_needed = bool(copies)
        settings[ATTRIBUTES] |= self.is_needed

    def gather_attribute_keep(self, choice: Any, _settings: Settings) -> None:
        is_own = choice.attr_name.startswith(CARRIED_COLOURS)
        choice.keep = is_own or (choice.keep and self._keeps_others)

    def gather_mesh_hook(self, mesh: Any, *_: object) -> None:
        """Join each colour to its alpha. No attribute of four numbers is interpolated as one."""
        for primitive in mesh.primitives:
            self._primitives.append(primitive)
            own = primitive.attributes = dict(primitive.attributes)
            for name in [e for e in own if e.startswith(CARRIED_COLOURS) and e.endswith(ALPHA)]:
                alpha, name = own.pop(name), name.removesuffix(ALPHA)
                if name in own:
                    own[name] = _with_alpha(own[name], alpha)

    def drop(self) -> None:
        """Take the attributes out of a file that turns out to have no graph."""
        for each in self._primitives:
            for name in [name for name in each.attributes if name.startswith(CARRIED_COLOURS)]:
                del each.attributes[name]


def _named_copy(mesh: Mesh) -> Mesh:
    made: Mesh = temporary_copy(mesh)
    made[NAME] = mesh.get(NAME, mesh.name)
    return made


def _add_attributes(mesh: Any, name: str, read: ColoursRead) -> None:
    if name in mesh.attributes:
        return
    domain, colours = _colours(mesh, max(read) if read.colour == NONE else read.colour)
    colours = np.ones_like(colours) if read.colour == NONE else colours
    mesh.attributes.new(name, "FLOAT_VECTOR", domain).data.foreach_set(
        "vector", colours[:, :3].ravel()
    )
    if read.alpha != NONE:
        domain, colours = _colours(mesh, read.alpha)
        mesh.attributes.new(name + ALPHA, "FLOAT", domain).data.foreach_set(
            "value", colours[:, 3].copy()
        )


def _colours(mesh: Any, position: int) -> tuple[str, NDArray[np.float32]]:
    """Return the domain and the values of a colour attribute, within the range that glTF allows."""
    own = mesh.color_attributes[position]
    colours = np.empty((len(own.data), 4), np.float32)
    own.data.foreach_get("color", colours.ravel())
    return own.domain, colours.clip(0, 1)


def _with_alpha(colours: Any, alpha: Any) -> object:
    parts = (np.frombuffer(each.buffer_view.data, np.float32) for each in (colours, alpha))
    joined = np.hstack([each.reshape(colours.count, -1) for each in parts])
    accessor = copy(colours)
    accessor.type, accessor.buffer_view = "VEC4", stock.binary(joined.tobytes())
    return accessor
