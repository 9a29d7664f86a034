"""Bindings for nodes: transforms of objects and bones, morph weights and visibility."""

from typing import Any

from mathutils import Euler, Quaternion, Vector

from ...core.formats.gltf.properties import FLAGS
from ...core.scene.model import HOVERABLE, SELECTABLE, VISIBLE
from ...core.values import Value
from .binding import Binding, BindingContext, BindingRule
from .fields import Field, NamedItem, OutlinerEye

IDENTITY = (1.0, 0.0, 0.0, 0.0)


class _Placement:
    """The importer turns cameras, lights and bones, and measures a bone from its rest pose."""

    def __init__(self, bound: BindingContext, index: int) -> None:
        node = bound.layout["nodes"][index]
        self.object = bound.block(node.get("object"))
        self.bone = NamedItem(*node["bone"]) if "bone" in node else None
        head, rest = node.get("rest", ((0.0, node.get("offset", 0.0), 0.0), IDENTITY))
        unrest = Quaternion(rest).conjugated()
        self.after = unrest @ Quaternion(node.get("after", IDENTITY))
        self.before = Quaternion(node.get("before", IDENTITY))
        self.origin = unrest @ Vector(head)
        self.is_plain = self.after[:] == self.before[:] == IDENTITY and not self.origin.length

    def field(self, attribute: str) -> Field:
        return Field(self.object, attribute, self.bone)


def _translation(bound: BindingContext, index: int) -> list[Binding]:
    place, unit = _Placement(bound, index), bound.layout["unit"]

    def plain(t: Value) -> list[Any]:
        x, y, z = t
        return [(x * unit, -z * unit, y * unit)]

    def turned(t: Value) -> list[Any]:
        return [(place.after @ Vector(plain(t)[0]) - place.origin)[:]]

    def decode(location: Any, _: Value) -> list[Value]:
        x, y, z = place.after.conjugated() @ (Vector(location) + place.origin) / unit
        return [(x, z, -y)]

    fields, encode = [place.field("location")], plain if place.is_plain else turned
    return (
        [bound.bind([f"/nodes/{index}/translation"], fields, encode, decode)]
        if place.object
        else []
    )


def _rotation(bound: BindingContext, index: int) -> list[Binding]:
    place = _Placement(bound, index)
    if not place.object:
        return []
    mode = place.field("rotation_mode").owner().rotation_mode

    def encode(r: Value) -> list[Any]:
        turned = (r[3], r[0], -r[2], r[1])
        if place.is_plain and mode == "QUATERNION":
            return [turned]
        turn = place.after @ Quaternion(turned) @ place.before
        if mode == "AXIS_ANGLE":
            return [(turn.angle, *turn.axis[:])]
        return [(turn if mode == "QUATERNION" else turn.to_euler(mode))[:]]

    def decode(held: Any, _: Value) -> list[Value]:
        w, x, y, z = (
            place.after.conjugated() @ as_quaternion(mode, held) @ place.before.conjugated()
        )
        return [(x, z, -y, w)]

    fields = [place.field(rotation_attribute(mode))]
    return [bound.bind([f"/nodes/{index}/rotation"], fields, encode, decode)]


def rotation_attribute(mode: str) -> str:
    return f"rotation_{mode.lower() if mode in ('QUATERNION', 'AXIS_ANGLE') else 'euler'}"


def as_quaternion(mode: Any, held: Any) -> Any:
    if mode == "AXIS_ANGLE":
        return Quaternion(held[1:], held[0])
    return (
        Quaternion(held).normalized() if mode == "QUATERNION" else Euler(held, mode).to_quaternion()
    )


def _scale(bound: BindingContext, index: int) -> list[Binding]:
    place = _Placement(bound, index)
    turn = place.before.to_matrix()
    # For each Blender axis, the glTF axis that the importer's turn lays along it.
    axes = [(0, 2, 1)[max(range(3), key=lambda a: abs(turn[a][b]))] for b in range(3)]
    if sorted(axes) != [0, 1, 2]:
        axes = [0, 2, 1]
    binding = bound.bind(
        [f"/nodes/{index}/scale"],
        [place.field("scale")],
        lambda s: [(s[axes[0]], s[axes[1]], s[axes[2]])],
        lambda held, _: [tuple(held[axes.index(axis)] for axis in range(3))],
    )
    return [binding] if place.object else []


def _weight(bound: BindingContext, index: int, target: int) -> list[Binding] | None:
    node = bound.layout["nodes"][index]
    if "targets" not in node or not node["targets"][target]:
        return None
    member = NamedItem(*node["targets"][target])
    return [
        bound.bind(
            [f"/nodes/{index}/weights/{target}"],
            # A value is clamped to its slider's range, so that is widened first.
            [Field(keys, name, member) for name in ("slider_min", "slider_max", "value")],
            lambda weight: [-10.0 if weight < 0 else 0.0, 10.0 if weight > 1 else 1.0, weight],
            lambda _low, _high, held, _: [held],
        )
        for keys in bound.blocks(node["morphs"])
    ]


def _visibility(bound: BindingContext, index: int) -> list[Binding]:
    """Blender's hiding is not inherited, so each object below is bound to every flag above it."""
    flags, bindings = bound.model.flags[VISIBLE], []
    is_inherited = bound.model.are_flags_inherited
    for node in bound.model.subtree(index) if is_inherited else [index]:
        owners = bound.model.ancestry(node) if is_inherited else [node]
        slots = [flags[above] for above in owners if above in flags]
        for each in bound.blocks(bound.layout["nodes"][node]["parts"]):
            if each.type != "CAMERA":
                fields = (
                    Field(each, "hide_render"),
                    OutlinerEye(each, bound.scene, bound.view_layer),
                )
                bindings.append(
                    Binding(slots, fields, _hidden, _visible if node in flags else None)
                )
    return bindings


def _hidden(*flags: bool) -> list[bool]:
    return [not all(flags)] * 2


def _visible(hide_render: bool, _eye: bool, own: bool, *above: bool) -> list[bool]:
    """The eye is a convenience while working, so only hiding in renders counts as an edit."""
    return [not hide_render if all(above) else own, *above]


def _flag(name: str) -> tuple[str]:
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
