"""The pointer and the keyboard."""

from collections.abc import Callable, Iterator
from functools import partial
from math import nan

from ....graph import Usage
from ....runtime.inputs import KeyInput, MouseInput
from ....runtime.machine import Hook
from ....runtime.node_context import NodeContext
from ....runtime.operands import Operand, computed
from ....runtime.steps import Step
from ....scene.model import NODES
from ....scene_usage import ANY
from ....values import Value, Vector
from ..catalogue import Config, Placed, Shape, block, event, output, placed
from ..dispatch import Dispatcher
from ..values import ZERO, Ref, is_truthy
from .events import fired

PICK = 16.0
"""Babylon's number for a click, among the kinds of pointer event."""
SIDES = {"withShift": "Shift", "withCtrl": "Control", "withAlt": "Alt", "withMeta": "Meta"}
SIDES |= {"withCommandOrCtrl": "Control"}


def _pointing(socket: str, field: str) -> Callable[[Placed], Usage]:
    def usage(p: Placed) -> Usage:
        target = p.constant(socket)
        named = (target if type(target) is Ref else f"{NODES}/{ANY}",)
        return Usage(clicks=named) if field == "clicks" else Usage(hovers=named)

    return usage


def _setter(n: NodeContext, *outputs: str) -> Callable[..., None]:
    """Sets some outputs. One that is given None gets its default."""
    slots, defaults = [output(n, name) for name in outputs], placed(n).shape.outputs

    def put(*values: Value) -> None:
        for slot, name, value in zip(slots, outputs, values, strict=True):
            n.state.write(slot, defaults[name] if value is None else value)

    return put


def _hook(n: NodeContext, kind: str, run: Callable[..., None], *events: str) -> None:
    """The graph wants an input if a listener's mesh lies under the pointer, or if it has none."""
    dispatcher, world = n.singleton(Dispatcher), placed(n).world

    def wants(node: int | None) -> bool:
        targets = (x.target and x.target() for name in events for x in dispatcher.listeners(name))
        return any(world.is_below(node, each) if each else kind != "hover" for each in targets)

    n.machine.hooks[kind] = Hook(run, wants)


def _pick_shape(config: Config) -> Shape:
    point = (nan,) * 3 if config.get("useNaNDefaults") else ZERO
    outputs: dict[str, Value] = {"pickedPoint": point, "pickOrigin": point}
    outputs |= {"pointerId": config.get("pointerIdDefault") or 0.0, "pickedMesh": None}
    return event({"asset": config.get("targetMesh"), "pointerType": PICK}, outputs)


@block("MeshPickEvent", _pick_shape, usage=_pointing("asset", "clicks"))
def mesh_pick(n: NodeContext) -> None:
    """Fires when a mesh, or one below it, is clicked. Without a mesh, when any is."""
    world, dispatcher, step = placed(n).world, n.singleton(Dispatcher), fired(n)
    target, pointer_type, put = (
        n.input("asset"),
        n.input("pointerType"),
        _setter(n, *n.node.sockets.outputs),
    )

    def accept(node: int, controller: int, point: Vector, origin: Vector) -> Iterator[Step]:
        if pointer_type() != PICK:
            return
        if not target() or world.is_below(node, target()):
            put(world.point(point), world.point(origin), float(controller), world.refs[node])
            yield step
        else:
            put(None, None, None, None)

    def select(node: int, ray: tuple[Value, ...]) -> None:
        dispatcher.fire("pick", node, *ray, source=node)

    dispatcher.listen(n, "pick", "MeshPick", accept, target)
    _hook(n, "select", select, "pick")


def _touch(name: str, kind: str, mesh: str, description: str) -> None:
    def shape(config: Config) -> Shape:
        outputs = {"pointerId": 0.0, mesh: None, "pickedPoint": None}
        return event({"targetMesh": config.get("targetMesh")}, outputs)

    @block(f"{name}Event", shape, usage=_pointing("targetMesh", "clicks"), description=description)
    def link(n: NodeContext) -> None:
        world, dispatcher, step = placed(n).world, n.singleton(Dispatcher), fired(n)
        target, put = n.input("targetMesh"), _setter(n, *n.node.sockets.outputs)

        def accept(node: int | None, touch: MouseInput) -> Iterator[Step]:
            if not target() or world.is_below(node, target()):
                ref = None if node is None else world.refs[node]
                put(float(touch.controller), ref, ref and world.point(touch.point))
                yield step

        dispatcher.listen(n, kind, name, accept, target)
        _hook(n, kind, partial(dispatcher.fire, kind), kind)


_touch(
    "PointerDown", "press", "pickedMesh", "Fires when a button goes down, over a mesh or anywhere."
)
_touch(
    "PointerUp", "release", "pickedMesh", "Fires when a button comes up, over a mesh or anywhere."
)
_touch(
    "PointerMove",
    "move",
    "meshUnderPointer",
    "Fires when the pointer moves, over a mesh or anywhere.",
)


def _hover(name: str, mesh: str, description: str) -> None:
    def shape(config: Config) -> Shape:
        return event({"targetMesh": config.get("targetMesh")}, {"pointerId": 0.0, mesh: None})

    @block(f"{name}Event", shape, usage=_pointing("targetMesh", "hovers"), description=description)
    def link(n: NodeContext) -> None:
        world, dispatcher, step = placed(n).world, n.singleton(Dispatcher), fired(n)
        target, put = n.input("targetMesh"), _setter(n, *n.node.sockets.outputs)
        under = n.state.table("babylon/hovers")

        def accept(node: int, other: int | None, controller: int) -> Iterator[Step]:
            put(float(controller), world.refs[node])
            if world.is_below(node, target()) and not world.is_below(other, target()):
                yield step

        def hover(new: int | None, controller: int) -> None:
            old, under[controller] = under.get(controller), new
            for kind, node, other in (("PointerOut", old, new), ("PointerOver", new, old)):
                if node is not None and old != new:
                    dispatcher.fire(kind, node, other, controller, source=node)

        dispatcher.listen(n, name, name, accept, target)
        _hook(n, "hover", hover, "PointerOver", "PointerOut")


_hover(
    "PointerOver", "meshUnderPointer", "Fires when the pointer enters a mesh and those below it."
)
_hover("PointerOut", "meshOutOfPointer", "Fires when the pointer leaves a mesh and those below it.")


def _keys(p: Placed) -> Usage:
    code = p.constant("key")
    held = [
        name
        for socket, name in SIDES.items()
        if socket in p.inputs and p.constant(socket) is not False
    ]
    own = (code,) if code and isinstance(code, str) else () if held and code == "" else (ANY,)
    return Usage(keys=(*own, *(f"{name}{side}" for name in held for side in ("Left", "Right"))))


def _hook_keys(n: NodeContext) -> None:
    wanted = n.shared().setdefault("babylon/keys", set())
    wanted.update(n.node.usage.keys)
    fire = n.singleton(Dispatcher).fire
    n.machine.hooks["key"] = Hook(
        lambda code, key: fire("KeyDown" if key.is_down else "KeyUp", code, key),
        lambda code: code in wanted or ANY in wanted,
    )


def _keyboard(name: str, description: str, *more: str) -> None:
    flags = dict.fromkeys(
        ("shiftKey", "ctrlKey", "altKey", "metaKey", "commandOrCtrl", *more), False
    )
    shape = event({"key": ""}, {"keyCode": "", "keyValue": "", **flags})

    @block(f"{name}Event", shape, usage=_keys, description=description)
    def link(n: NodeContext) -> None:
        wanted, step, put = n.input("key"), fired(n), _setter(n, *n.node.sockets.outputs)
        ignores_repeats = placed(n).config.get("ignoreRepeat")

        def accept(code: str, key: KeyInput) -> Iterator[Step]:
            if (not wanted() or wanted() == code) and not (key.is_repeat and ignores_repeats):
                held = [each in key.modifiers for each in ("shift", "ctrl", "alt", "meta", "ctrl")]
                put(code, key.text, *held, *[key.is_repeat] * len(more))
                yield step

        n.singleton(Dispatcher).listen(n, name, name, accept)
        _hook_keys(n)


_keyboard("KeyDown", "Fires when a key goes down, or repeats.", "isRepeat")
_keyboard("KeyUp", "Fires when a key comes up.")


@block(
    "IsKeyPressed",
    Shape({"key": "", **dict.fromkeys(SIDES, False)}, {"isPressed": False}),
    usage=_keys,
)
def is_key_pressed(n: NodeContext) -> Operand:
    """Whether a key is held, with some modifiers."""
    key, keys = n.input("key"), n.state.keys
    modifiers = [(n.input(s), {f"{name}Left", f"{name}Right"}) for s, name in SIDES.items()]
    _hook_keys(n)

    def is_pressed() -> bool:
        if is_truthy(code := key()) and not (isinstance(code, str) and code in keys):
            return False
        return not any(
            is_truthy(needed()) and codes.isdisjoint(keys) for needed, codes in modifiers
        )

    return computed(is_pressed)
