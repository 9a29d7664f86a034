"""What a binding is, and the rules and context that bindings are built from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any, NamedTuple

import bpy
from mathutils import Matrix

from ...core.formats.gltf.references import MATERIALS
from ...core.scene.model import SceneModel
from ...core.values import Value
from ..scene_map.blocks import Blocks
from ..scene_map.coordinates import Y_UP_TO_Z_UP
from ..scene_map.model import Place, SceneMap
from .fields import Field, FieldValue, OutlinerEye
from .plain_poses import PlainPose

Encode = Callable[..., Sequence[FieldValue]]
"""From the values of the pointers to those of the fields."""
Decode = Callable[..., Sequence[Value]]
"""From the values of the fields, followed by the pointers' present values, to their new ones."""

OBJECT_VECTORS = ("location", "rotation_quaternion", "rotation_euler", "scale")
"""What graphs change most."""


@dataclass(slots=True, eq=False)
class Binding:
    """Some pointers, and the Blender fields that show them."""

    slots: Sequence[int]
    fields: tuple[Field | OutlinerEye, ...]
    encode: Encode
    decode: Decode | None
    """None where the fields do not tell the value."""
    pose: PlainPose | None = None
    """How an object's transform is converted, if that can be done for many at once."""
    held: list[FieldValue] | None = None
    """What the fields held when last written or read."""
    read: Callable[[], list[FieldValue]] = field(init=False)
    write: Callable[[Sequence[FieldValue]], object] = field(init=False)
    own: Callable[[Sequence[Value]], Sequence[Value]] = field(init=False)
    """Picks the values of its own slots from those of all the slots."""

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
    """Takes a BindingContext and the indices. None means that Blender cannot show the pointer."""


class BindingContext:
    """One program's scene map, with the Blender data that it names."""

    def __init__(
        self,
        scene_map: SceneMap,
        model: SceneModel,
        scene: bpy.types.Scene,
        blocks: Blocks,
        is_written: bool = False,
    ) -> None:
        self.is_written = is_written
        """Whether its bindings may write. If not, they also read sockets that feed several."""
        self.map, self.model, self.scene, self.blocks = scene_map, model, scene, blocks
        self.copies: dict[tuple[str, int], list[Any]] = {}
        """By collection and index, the temporary copies that show a material, light or camera."""
        self.tinted_copies: dict[int, list[Any]] = {}
        """By material: the copies that behaviours have of it, which show its changes too."""
        self.faded: set[int] = set()
        """The opaque materials that blend, as in a file, because another program fades them."""
        layer = bpy.context.view_layer
        self.view_layer: str = (
            layer if layer and layer.id_data == scene else scene.view_layers[0]
        ).name

    @property
    def root(self) -> bpy.types.Object | None:
        """The empty that stands for an imported asset's global space."""
        found: bpy.types.Object | None = self.blocks.get(self.map.root, self.map.instance)
        return found

    def carrier(self, index: int) -> bpy.types.Object | None:
        """Return the object that has a node's transform, or its bone."""
        node = self.map.nodes[index]
        found: bpy.types.Object | None = self.blocks.get(node.carrier, node.instance)
        return found

    def parts(self, index: int) -> list[bpy.types.Object]:
        """Return the objects that show a node."""
        node = self.map.nodes[index]
        return self.blocks.all(node.parts, node.instance)

    def members(self, collection: str, index: int) -> list[Any]:
        """Return the data-blocks that show a material, light or camera."""
        copies = self.copies.get((collection, index))
        return copies or self.blocks.all(self.map.members[collection][index].blocks)

    def materials(self, index: int) -> list[tuple[bpy.types.Material, str | None]]:
        """Return each Blender material that shows a glTF material, with its alpha mode."""
        alpha_mode = self.map.members[MATERIALS][index].alpha_mode
        alpha_mode = "BLEND" if index in self.faded else alpha_mode
        shown = [*self.members(MATERIALS, index), *self.tinted_copies.get(index, ())]
        return [(each, alpha_mode) for each in shown]

    def node_of(self, each: bpy.types.Object) -> int | None:
        """Return the node that an object stands for, if it does."""
        uid = each.session_uid
        return self.map.places.get(self.blocks.places.get(uid) or Place((), uid))

    def space(self, root_matrix: Matrix | None = None) -> Matrix:
        """Return the matrix from the program's global glTF space to Blender's world."""
        if root_matrix is None:
            root_matrix = self.root.matrix_world if self.root else Matrix()
        return root_matrix @ Matrix.Scale(self.map.unit, 4) @ Y_UP_TO_Z_UP

    def bind(
        self,
        pointers: Sequence[str] | Mapping[str, Value],
        fields: Sequence[Field | OutlinerEye],
        encode: Encode,
        decode: Decode | None = None,
    ) -> Binding:
        """Return a binding of some pointers to some fields.

        If the pointers are a mapping, one that the asset lacks is taken to have the mapped value.
        """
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
        """Return the binding of a number that Blender holds as a multiple of glTF's."""
        return self.bind(
            [pointer], [holder], lambda x: [x * factor], lambda held, _: [held / factor]
        )
