"""Bindings for nodes: transforms of objects and bones, morph weights and visibility."""

from functools import cached_property

from bpy.types import Object
from mathutils import Quaternion, Vector

from ...core.formats.gltf.properties import FLAGS
from ...core.formats.gltf.references import MATERIALS
from ...core.scene.model import HOVERABLE, SELECTABLE, VISIBLE
from ...core.values import Value
from ..scene_map.coordinates import as_quaternion, rotation_attribute, scale_axes
from ..scene_map.model import IDENTITY, MappedNode, Role
from .binding import Binding, BindingContext, BindingRule, Decode, Encode
from .fields import Field, FieldValue, OutlinerEye, slot_link
from .plain_poses import EULER_ORDERS, PlainPose

Floats = tuple[float, ...]


class Placement:
    """How a node's transform becomes an object's or bone's.

    Cameras, lights and bones are turned against their nodes, and a bone is measured from its rest
    pose.
    """

    def __init__(self, node: MappedNode) -> None:
        head, rest = node.rest or ((0.0, node.offset, 0.0), IDENTITY)
        unrest = Quaternion(rest).conjugated()
        self.after, self.before = unrest @ Quaternion(node.after), Quaternion(node.before)
        self.origin = unrest @ Vector(head)


class _Carrier:
    """The object or bone that has a node's transform."""

    def __init__(self, bound: BindingContext, index: int) -> None:
        self._bound, self._index, self.node = bound, index, bound.map.nodes[index]
        self.object, node = bound.carrier(index), self.node
        self.is_plain = node.after == node.before == IDENTITY and not (node.bone or node.offset)
        """Whether it is an object that is neither turned nor shifted against the node."""

    def bind(self, part: str, pose: PlainPose, turned: Encode, decode: Decode) -> list[Binding]:
        """Bind a part of the transform. `turned` encodes it for what is not plain."""
        if not self.object:
            return []
        slot = self._bound.model.stored[f"/nodes/{self._index}/{part}"].slot
        fields = (Field(self.object, pose.attribute, self.node.bone),)
        if self.is_plain and pose.attribute != "rotation_axis_angle":
            return [Binding([slot], fields, pose.encode, decode, pose)]
        return [Binding([slot], fields, turned, decode)]

    @cached_property
    def place(self) -> Placement:
        return Placement(self.node)


def _translation(bound: BindingContext, index: int) -> list[Binding]:
    carrier, pose = _Carrier(bound, index), PlainPose("location", bound.map.unit)

    def turned(t: Value) -> list[Floats]:
        return [(carrier.place.after @ Vector(pose.encode(t)[0]) - carrier.place.origin)[:]]

    def decode(location: Floats, _: Value) -> list[Value]:
        place = carrier.place
        x, y, z = (place.after.conjugated() @ (Vector(location) + place.origin) / pose.unit)[:]
        return [(x, z, -y)]

    return carrier.bind("translation", pose, turned, decode)


def _rotation(bound: BindingContext, index: int) -> list[Binding]:
    carrier = _Carrier(bound, index)
    if not carrier.object:
        return []
    mode = Field(carrier.object, "rotation_mode", carrier.node.bone).get()

    def turned(r: Value) -> list[Floats]:
        turn = carrier.place.after @ Quaternion((r[3], r[0], -r[2], r[1])) @ carrier.place.before
        if mode == "AXIS_ANGLE":
            return [(turn.angle, *turn.axis[:])]
        return [(turn if mode == "QUATERNION" else turn.to_euler(mode))[:]]

    def decode(held: Floats, _: Value) -> list[Value]:
        place = carrier.place
        w, x, y, z = (
            place.after.conjugated() @ as_quaternion(mode, held) @ place.before.conjugated()
        )[:]
        return [(x, z, -y, w)]

    pose = PlainPose(rotation_attribute(mode), order=mode if mode in EULER_ORDERS else "")
    return carrier.bind("rotation", pose, turned, decode)


def _scale(bound: BindingContext, index: int) -> list[Binding]:
    carrier = _Carrier(bound, index)
    axes = scale_axes(carrier.node.before)
    return carrier.bind(
        "scale",
        PlainPose("scale"),
        lambda s: [(s[axes[0]], s[axes[1]], s[axes[2]])],
        lambda held, _: [tuple(held[axes.index(axis)] for axis in range(3))],
    )


def _weight(bound: BindingContext, index: int, target: int) -> list[Binding] | None:
    """Bind a morph weight to its shape key, or return None if there is no such key."""
    node = bound.map.nodes[index]
    if target >= len(node.morphs) or not node.morphs[target]:
        return None
    member = node.morphs[target]
    return [
        bound.bind(
            [f"/nodes/{index}/weights/{target}"],
            # A value is clamped to its slider's range, so that is widened first.
            [Field(keys, name, member) for name in ("slider_min", "slider_max", "value")],
            lambda weight: [-10.0 if weight < 0 else 0.0, 10.0 if weight > 1 else 1.0, weight],
            lambda low, high, held, _: [min(max(held, low), high)],
        )
        for keys in {getattr(each.data, "shape_keys", None): None for each in bound.parts(index)}
        if keys
    ]


def _visibility(bound: BindingContext, index: int) -> list[Binding]:
    """Bind each object below a node to every flag above it. Blender's hiding is not inherited."""
    if bound.map.nodes[index].role is Role.VARIANT:
        return _variants(bound, index)
    flags, bindings = bound.model.flags[VISIBLE], []
    is_inherited = VISIBLE not in bound.model.own_flags
    for node in bound.model.subtree(index) if is_inherited else [index]:
        owners = bound.model.ancestry(node) if is_inherited else [node]
        slots = [flags[above] for above in owners if above in flags]
        follows_hide_render = node in flags and bound.map.nodes[node].follows_hide_render
        for each in (each for each in bound.parts(node) if each.type != "CAMERA"):
            fields = Field(each, "hide_render"), OutlinerEye(each, bound.scene, bound.view_layer)
            bindings.append(
                Binding(slots, fields, _hidden, _visible if follows_hide_render else None)
            )
    return bindings


def _variants(bound: BindingContext, index: int) -> list[Binding]:
    """Bind an object's material slots to the visibility of the nodes that show it in each look."""
    parent, nodes = bound.model.nodes[index].parent, bound.map.nodes
    assert parent is not None
    variants = [each for each in bound.model.children[parent] if nodes[each].role is Role.VARIANT]

    def slot_binding(each: Object, position: int) -> Binding:
        path, authored = f"material_slots[{position}]", each.material_slots[position].material
        # As in the file, the last material goes to the slots that modifiers add.
        indices = ([None, *nodes[look].materials[: position + 1]][-1] for look in variants)
        looks = [[] if i is None else bound.members(MATERIALS, i) for i in indices]

        def encode(*visible: bool) -> list[FieldValue]:
            shown = (look[0] for look, is_on in zip(looks, visible, strict=True) if look and is_on)
            return [slot_link(each), next(shown, authored)]

        fields = Field(each, "link", path=path), Field(each, "material", path=path)
        return Binding([bound.model.flags[VISIBLE][n] for n in variants], fields, encode, None)

    objects = bound.parts(parent)
    return [slot_binding(each, i) for each in objects for i in range(len(each.material_slots))]


def _hidden(*flags: bool) -> list[bool]:
    """Return the values of Disable in Renders and of the outliner's eye for some visible flags."""
    return [not all(flags)] * 2


def _visible(hide_render: bool, _eye: bool, own: bool, *above: bool) -> list[bool]:
    """Return the flags for an object's hiding. Only Disable in Renders counts, and not the eye."""
    return [not hide_render if all(above) else own, *above]


def _flag(name: str) -> tuple[str]:
    """Return the pointer template of a node flag."""
    return (f"/nodes/{{}}/extensions/{FLAGS[name]}/{name}",)


RULES = [
    BindingRule(("/nodes/{}/translation",), "Location of the object or pose bone", _translation),
    BindingRule(
        ("/nodes/{}/rotation",), "Rotation of the object or pose bone, in its own mode", _rotation
    ),
    BindingRule(("/nodes/{}/scale",), "Scale of the object or pose bone", _scale),
    BindingRule(("/nodes/{}/weights/{}",), "Value of the shape key", _weight),
    BindingRule(_flag(VISIBLE), "Hidden in viewport and render, with all below it", _visibility),
    BindingRule(_flag(SELECTABLE), "Whether clicks hit it or pass through", lambda *_: []),
    BindingRule(_flag(HOVERABLE), "Whether hovering hits it or passes through", lambda *_: []),
]
