"""What differs between the Blender program and Blender as the `bpy` module of a Python script."""

from collections.abc import Callable

import bpy


def is_module() -> bool:
    """Whether Blender runs as the `bpy` module, which has no command line and no event loop."""
    # Blender 4.2 lacks the attribute, and its module leaves the program's path empty.
    return bool(getattr(bpy.app, "module", not bpy.app.binary_path))


def start_timer(function: Callable[[], float | None], seconds: float = 0) -> None:
    """Have Blender call a function soon, or after some seconds, unless it is already going to.

    The `bpy` module never runs timers, and with one left, 4.2 and 4.5 crash or hang on exit.
    """
    if not (is_module() or bpy.app.timers.is_registered(function)):
        bpy.app.timers.register(function, first_interval=seconds)


def stop_timer(function: Callable[[], float | None]) -> None:
    """Have Blender not call a function, if it was going to."""
    if bpy.app.timers.is_registered(function):
        bpy.app.timers.unregister(function)


def modal_idnames(window: bpy.types.Window) -> list[str]:
    """Return the modal operators that run in a window."""
    # Disabling an add-on leaves its modal handlers without an operator.
    alive = filter(bpy.types.bpy_struct.as_pointer, filter(None, window.modal_operators))
    return [each.bl_idname for each in alive]
