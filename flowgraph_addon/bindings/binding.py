"""What a binding is, and what the rows of the table build them from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import itemgetter
from typing import Any, NamedTuple

import bpy
from mathutils import Matrix

from ...core.scene.model import SceneModel
from ...core.values import Value
from .fields import Field, OutlinerEye

Encode = Callable[..., Sequence[Any]]
"""From the values of the pointers to those of the fields."""
Decode = Callable[..., Sequence[Value]]
"""From the values of the fields, followed by the pointers' present values, to their new ones."""

OBJECT_VECTORS = ("location", "rotation_quaternion", "scale")
"""What graphs move in bulk."""
Y_UP_TO_Z_UP = Matrix(((1, 0, 0, 0), (0, 0, -1, 0), (0, 1, 0, 0), (0, 0, 0, 1)))


@dataclass(slots=True, eq=False)
class Binding:
    """Some pointers, and the Blender fields that show them."""

    slots: Sequence[int]
    fields: tuple[Field | OutlinerEye, ...]
    encode: Encode
    decode: Decode | None
    """None where the fields do not tell the value."""
    held: list[Any] | None = None
    """What the fields held when last written or read."""
    read: Callable[[], list[Any]] = field(init=False)
    write: Callable[[Sequence[Any]], object] = field(init=False)
    own: Callable[[Sequence[Value]], Sequence[Value]] = field(init=False)
    """Its part of all the slots."""

    def __post_init__(self) -> None:
        slots, fields = self.slots, self.fields
        self.own = (
            itemgetter(*slots) if len(slots) > 1 else itemgetter(slice(slots[0], slots[0] + 1))
        )
        match fields:
            case [Field(block, attribute, None, "")] if attribute in OBJECT_VECTORS:
                self.read = lambda: [getattr(block, attribute)[:]]
                self.write = lambda values: setattr(block, attribute, values[0])
            case _:
                self.read = lambda: [each.get() for each in fields]
                self.write = lambda values: [f.set(v) for f, v in zip(fields, values, strict=True)]


class BindingRule(NamedTuple):
    """Pointers, with `{}` for each index, that are bound together."""

    pointers: tuple[str, ...]
    shown_as: str
    build: Callable[..., list[Binding] | None]
    """Takes a Site and the indices. None means that the Blender data cannot show the pointer."""


class BindingContext:
    """One asset in one Blender scene."""

    def __init__(self, stored: Any, model: SceneModel, scene: Any) -> None:
        self.model, self.scene, self.layout = model, scene, stored.read_layout()
        self.collection = stored.id_data
        self._blocks = [each.id for each in stored.blocks]
        layer = bpy.context.view_layer
        self.view_layer: str = (
            layer if layer and layer.id_data == scene else scene.view_layers[0]
        ).name

    def block(self, index: int | None) -> Any:
        """A data-block of the layout, or None if it has been deleted."""
        block = None if index is None else self._blocks[index]
        try:
            return block if block and block.name else None
        except ReferenceError:
            return None

    @property
    def block_count(self) -> int:
        return len(self._blocks)

    def blocks(self, indices: Sequence[int]) -> list[Any]:
        return list(filter(None, map(self.block, indices)))

    def materials(self, index: int) -> list[tuple[bpy.types.Material, str | None]]:
        """Return each Blender material that shows a glTF material, with its alpha mode."""
        entry = self.layout["materials"][index]
        return [(each, entry["alpha"]) for each in self.blocks(entry["blocks"])]

    def node_of(self, block: Any) -> int | None:
        """The node that an object stands for."""
        return self.nodes.get(block.session_uid)

    @cached_property
    def nodes(self) -> dict[int, int]:
        """By the id of an object."""
        found = {}
        for index, node in enumerate(self.layout["nodes"]):
            own = [] if "bone" in node else [node.get("object")]
            found.update({each.session_uid: index for each in self.blocks(node["parts"] + own)})
        return found

    @cached_property
    def meshes(self) -> dict[int, tuple[int, Any]]:
        """By their ids: the node and the object of each mesh in the default scene."""
        return {
            each.session_uid: (index, each)
            for index, node in enumerate(self.layout["nodes"])
            if index in self.model.shown
            for each in self.blocks(node["parts"])
            if each.type == "MESH"
        }

    def space(self, root_matrix: Any = None) -> Any:
        """The matrix from the asset's global glTF space to Blender's world."""
        root = self.block(self.layout["root"])
        if root_matrix is None:
            root_matrix = root.matrix_world if root else Matrix()
        return root_matrix @ Matrix.Scale(self.layout["unit"], 4) @ Y_UP_TO_Z_UP

    def bind(
        self,
        pointers: Sequence[str] | Mapping[str, Value],
        fields: Sequence[Field | OutlinerEye],
        encode: Encode,
        decode: Decode | None = None,
    ) -> Binding:
        """Given as a mapping, a pointer that the asset lacks is taken to have that value."""
        stored = self.model.stored
        slots = [stored[pointer].slot for pointer in pointers if pointer in stored]
        if len(slots) == len(pointers) or not isinstance(pointers, Mapping):
            return Binding(slots, tuple(fields), encode, decode)

        def complete(values: Sequence[Value]) -> list[Value]:
            given = iter(values)
            return [next(given) if p in stored else fixed for p, fixed in pointers.items()]

        def decode_present(*both: Any) -> list[Value]:
            assert decode
            decoded = decode(*both[: len(fields)], *complete(both[len(fields) :]))
            return [value for p, value in zip(pointers, decoded, strict=True) if p in stored]

        return Binding(
            slots,
            tuple(fields),
            lambda *values: encode(*complete(values)),
            decode and decode_present,
        )

    def scaled(self, pointer: str, holder: Field, factor: float = 1.0) -> Binding:
        """A number that Blender holds as a multiple of glTF's."""
        return self.bind(
            [pointer], [holder], lambda x: [x * factor], lambda held, _: [held / factor]
        )
