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
from ..block_definition import (
    BlockInstance,
    BlockSockets,
    Config,
    block,
    event_sockets,
    instance_of,
    output_slot,
)
from ..dispatch import Dispatcher
from ..values import ZERO, Ref, is_truthy
from .events import event_step

PICK = 16.0
"""Babylon's number for a click, among the kinds of pointer event."""
MODIFIERS = {"withShift": "Shift", "withCtrl": "Control", "withAlt": "Alt", "withMeta": "Meta"}
MODIFIERS |= {"withCommandOrCtrl": "Control"}


def _pointer_usage(socket: str, field: str) -> Callable[[BlockInstance], Usage]:
    def usage(instance: BlockInstance) -> Usage:
        target = instance.constant(socket)
        named = (target if type(target) is Ref else f"{NODES}/{ANY}",)
        return Usage(clicks=named) if field == "clicks" else Usage(hovers=named)

    return usage


def _setter(n: NodeContext, *outputs: str) -> Callable[..., None]:
    """Return a function that sets some outputs. An output that is given None gets its default."""
    slots, defaults = [output_slot(n, name) for name in outputs], instance_of(n).sockets.outputs

    def put(*values: Value) -> None:
        for slot, name, value in zip(slots, outputs, values, strict=True):
            n.state.write(slot, defaults[name] if value is None else value)

    return put


def _hook(n: NodeContext, kind: str, run: Callable[..., None], *events: str) -> None:
    """Register the handler for a kind of pointer input.

    The graph wants the input if a listener's mesh lies under the pointer, or if a listener has no
    mesh.
    """
    dispatcher, scene = n.singleton(Dispatcher), instance_of(n).scene

    def wants(node: int | None) -> bool:
        targets = (x.target and x.target() for name in events for x in dispatcher.listeners(name))
        return any(scene.is_below(node, each) if each else kind != "hover" for each in targets)

    n.machine.hooks[kind] = Hook(run, wants)


def _pick_sockets(config: Config) -> BlockSockets:
    point = (nan,) * 3 if config.get("useNaNDefaults") else ZERO
    outputs: dict[str, Value] = {"pickedPoint": point, "pickOrigin": point}
    outputs |= {"pointerId": config.get("pointerIdDefault") or 0.0, "pickedMesh": None}
    return event_sockets({"asset": config.get("targetMesh"), "pointerType": PICK}, outputs)


@block("MeshPickEvent", _pick_sockets, usage=_pointer_usage("asset", "clicks"))
def mesh_pick(n: NodeContext) -> None:
    """Fires when a mesh, or one below it, is clicked. Without a mesh, when any is."""
    scene, dispatcher, step = instance_of(n).scene, n.singleton(Dispatcher), event_step(n)
    target, pointer_type, put = (
        n.input("asset"),
        n.input("pointerType"),
        _setter(n, *n.node.sockets.outputs),
    )

    def accept(node: int, controller: int, point: Vector, origin: Vector) -> Iterator[Step]:
        if pointer_type() != PICK:
            return
        if not target() or scene.is_below(node, target()):
            put(scene.point(point), scene.point(origin), float(controller), scene.refs[node])
            yield step
        else:
            put(None, None, None, None)

    def select(node: int, ray: tuple[Value, ...]) -> None:
        dispatcher.fire("pick", node, *ray, source=node)

    dispatcher.listen(n, "pick", "MeshPick", accept, target)
    _hook(n, "select", select, "pick")


def _define_pointer_event(name: str, kind: str, mesh: str, description: str) -> None:
    """Define the event block for a press, a release or a move of the pointer."""

    def sockets(config: Config) -> BlockSockets:
        outputs = {"pointerId": 0.0, mesh: None, "pickedPoint": None}
        return event_sockets({"targetMesh": config.get("targetMesh")}, outputs)

    @block(
        f"{name}Event",
        sockets,
        usage=_pointer_usage("targetMesh", "clicks"),
        description=description,
    )
    def link(n: NodeContext) -> None:
        scene, dispatcher, step = instance_of(n).scene, n.singleton(Dispatcher), event_step(n)
        target, put = n.input("targetMesh"), _setter(n, *n.node.sockets.outputs)

        def accept(node: int | None, mouse: MouseInput) -> Iterator[Step]:
            if not target() or scene.is_below(node, target()):
                ref = None if node is None else scene.refs[node]
                put(float(mouse.controller), ref, ref and scene.point(mouse.point))
                yield step

        dispatcher.listen(n, kind, name, accept, target)
        _hook(n, kind, partial(dispatcher.fire, kind), kind)


_define_pointer_event(
    "PointerDown", "press", "pickedMesh", "Fires when a button goes down, over a mesh or anywhere."
)
_define_pointer_event(
    "PointerUp", "release", "pickedMesh", "Fires when a button comes up, over a mesh or anywhere."
)
_define_pointer_event(
    "PointerMove",
    "move",
    "meshUnderPointer",
    "Fires when the pointer moves, over a mesh or anywhere.",
)


def _define_hover_event(name: str, mesh: str, description: str) -> None:
    """Define the event block for the pointer entering or leaving a mesh."""

    def sockets(config: Config) -> BlockSockets:
        return event_sockets(
            {"targetMesh": config.get("targetMesh")}, {"pointerId": 0.0, mesh: None}
        )

    @block(
        f"{name}Event",
        sockets,
        usage=_pointer_usage("targetMesh", "hovers"),
        description=description,
    )
    def link(n: NodeContext) -> None:
        scene, dispatcher, step = instance_of(n).scene, n.singleton(Dispatcher), event_step(n)
        target, put = n.input("targetMesh"), _setter(n, *n.node.sockets.outputs)
        under = n.state.table("babylon/hovers")

        def accept(node: int, other: int | None, controller: int) -> Iterator[Step]:
            put(float(controller), scene.refs[node])
            if scene.is_below(node, target()) and not scene.is_below(other, target()):
                yield step

        def hover(new: int | None, controller: int) -> None:
            old, under[controller] = under.get(controller), new
            for kind, node, other in (("PointerOut", old, new), ("PointerOver", new, old)):
                if node is not None and old != new:
                    dispatcher.fire(kind, node, other, controller, source=node)

        dispatcher.listen(n, name, name, accept, target)
        _hook(n, "hover", hover, "PointerOver", "PointerOut")


_define_hover_event(
    "PointerOver", "meshUnderPointer", "Fires when the pointer enters a mesh and those below it."
)
_define_hover_event(
    "PointerOut", "meshOutOfPointer", "Fires when the pointer leaves a mesh and those below it."
)


def _keys(instance: BlockInstance) -> Usage:
    code = instance.constant("key")
    held = [
        name
        for socket, name in MODIFIERS.items()
        if socket in instance.inputs and instance.constant(socket) is not False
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


def _define_key_event(name: str, description: str, *more: str) -> None:
    """Define the event block for a key going down or up. `more` names further outputs."""
    flags = dict.fromkeys(
        ("shiftKey", "ctrlKey", "altKey", "metaKey", "commandOrCtrl", *more), False
    )
    sockets = event_sockets({"key": ""}, {"keyCode": "", "keyValue": "", **flags})

    @block(f"{name}Event", sockets, usage=_keys, description=description)
    def link(n: NodeContext) -> None:
        wanted, step, put = n.input("key"), event_step(n), _setter(n, *n.node.sockets.outputs)
        ignores_repeats = instance_of(n).config.get("ignoreRepeat")

        def accept(code: str, key: KeyInput) -> Iterator[Step]:
            if (not wanted() or wanted() == code) and not (key.is_repeat and ignores_repeats):
                held = [each in key.modifiers for each in ("shift", "ctrl", "alt", "meta", "ctrl")]
                put(code, key.text, *held, *(key.is_repeat for _ in more))
                yield step

        n.singleton(Dispatcher).listen(n, name, name, accept)
        _hook_keys(n)


_define_key_event("KeyDown", "Fires when a key goes down, or repeats.", "isRepeat")
_define_key_event("KeyUp", "Fires when a key comes up.")


@block(
    "IsKeyPressed",
    BlockSockets({"key": "", **dict.fromkeys(MODIFIERS, False)}, {"isPressed": False}),
    usage=_keys,
)
def is_key_pressed(n: NodeContext) -> Operand:
    """Whether a key is held, with some modifiers."""
    key, keys = n.input("key"), n.state.keys
    modifiers = [(n.input(s), {f"{name}Left", f"{name}Right"}) for s, name in MODIFIERS.items()]
    _hook_keys(n)

    def is_pressed() -> bool:
        if is_truthy(code := key()) and not (isinstance(code, str) and code in keys):
            return False
        return not any(
            is_truthy(needed()) and codes.isdisjoint(keys) for needed, codes in modifiers
        )

    return computed(is_pressed)
