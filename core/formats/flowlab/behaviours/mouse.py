"""Behaviours for the mouse's wheel, for its motion while it is locked, and for its cursor."""

from ....runtime.steps import Step
from ....values import Value
from ..behaviour_context import BehaviourContext
from ..behaviour_definition import Actions, behaviour
from ..signals import Action


@behaviour("MouseWheel", "> out", ignores_keys=True)
def mouse_wheel(context: BehaviourContext) -> None:
    """Sends how far the wheel has turned since the last frame. Up is positive."""
    controls, fire = context.game.controls, context.trigger(context.out())
    controls.listen_to_wheel()
    context.each_frame(
        lambda instance: fire(instance, controls.mouse.wheel) if controls.mouse.wheel else None
    )


@behaviour("LockedMouse", "on, off > on, off, x, y", starts=lambda _: True, ignores_keys=True)
def locked_mouse(context: BehaviourContext) -> Actions:
    """Captures the mouse, and sends how far it has moved since the last frame."""
    controls, on, off = context.game.controls, context.out("on"), context.out("off")
    controls.listen_to_motion()
    tell = context.trigger(
        lambda instance, _: context.send(instance, *zip("xy", controls.mouse.motion, strict=True))
    )

    def locking(is_locked: bool) -> Action:
        def lock(instance: int, _value: Value) -> Step | None:
            if controls.mouse.is_locked == is_locked:
                return None
            controls.lock(is_locked)
            return (on if is_locked else off)(instance, 1.0)

        return lock

    context.each_frame(lambda instance: tell(instance, 1.0) if any(controls.mouse.motion) else None)
    return {"on": locking(True), "off": locking(False)}


@behaviour("Cursor", "on, off > on, off", ignores_keys=True)
def cursor(context: BehaviourContext) -> Actions:
    """Shows or hides the mouse's cursor."""
    controls = context.game.controls
    return {
        "on": context.passing("on", lambda *_: controls.hide_cursor(False)),
        "off": context.passing("off", lambda *_: controls.hide_cursor(True)),
    }
