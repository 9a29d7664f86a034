"""The behaviour that decides which part of the level the screen shows."""

from math import floor, inf

from ....graph import Usage
from ....runtime.steps import Step
from ....values import Value
from ..behaviour_context import BehaviourContext
from ..behaviour_definition import Actions, Config, behaviour
from ..outlines import Point
from ..poses import CELL
from ..signals import Action
from ..values import as_number, bounded
from .motion import POSES

PORTS = "set x, set y, move x, move y, zoom, rotate"
BOUNDS = (("left", "right"), ("top", "bottom"))
ZOOMS = (1.0, 10_000.0)


def _scrolled_axes(config: Config) -> list[int]:
    return [axis for axis, name in enumerate("XY") if config[f"autoscroll{name}"]]


def _with(point: Point, axis: int, value: float) -> Point:
    return (point[0], value) if axis else (value, point[1])


def _range(config: Config, axis: int) -> Point:
    """Return the pixels between which the view has to stay along an axis."""
    low, high = (None if config[f"infinite{'XY'[axis]}"] else config[key] for key in BOUNDS[axis])
    return (
        -inf if low is None else bounded(as_number(low)) * CELL,
        inf if high is None else bounded(as_number(high)) * CELL,
    )


@behaviour(
    "Camera",
    f"{PORTS} > {PORTS}",
    settings={
        **dict.fromkeys(("autoscrollX", "autoscrollY"), True),
        **dict.fromkeys(("infiniteX", "infiniteY", "smoothScrolling"), False),
        **dict.fromkeys(("left", "top", "right", "bottom")),
    },
    usage=Usage(POSES),
    starts=lambda config: bool(_scrolled_axes(config)),
)
def camera(context: BehaviourContext) -> Actions:
    """Moves, zooms and turns the view, or keeps the instance in its middle."""
    screen, config = context.game.screen, context.config
    screen.has_camera = True
    scrolled = [
        (axis, _range(config, axis), context.trigger(context.out(f"set {'xy'[axis]}")))
        for axis in _scrolled_axes(config)
    ]

    def scroll(instance: int) -> None:
        for axis, (low, high), fire in scrolled:
            now, length = screen.camera, screen.camera.screen[axis]
            wanted = context.instances.position(instance)[axis] - length / 2
            wanted = wanted if config["smoothScrolling"] else float(floor(wanted + 0.5))
            if (to := max(low, min(wanted, high - length))) != now.corner[axis]:
                screen.camera = now._replace(corner=_with(now.corner, axis, to))
                fire(instance, screen.camera.place(axis))

    def placing(name: str) -> Action:
        out, axis = context.out(name), "xy".index(name[-1])

        def place(instance: int, value: Value) -> Step | None:
            now, to = screen.camera, bounded(as_number(value))
            if name.startswith("set"):
                screen.camera = now._replace(corner=_with(now.corner, axis, to))
            else:
                screen.camera = now._replace(offset=_with(now.offset, axis, to))
            return out(instance, screen.camera.place(axis))

        return place

    zoomed, rotated = context.out("zoom"), context.out("rotate")

    def zoom(instance: int, value: Value) -> Step | None:
        screen.camera = screen.camera._replace(zoom=max(ZOOMS[0], min(as_number(value), ZOOMS[1])))
        return zoomed(instance, value)

    def rotate(instance: int, value: Value) -> Step | None:
        screen.camera = screen.camera._replace(angle=as_number(value) % 360)
        return rotated(instance, value)

    if scrolled:
        context.add_to(context.game.cameras, scroll)
    places = {name: placing(name) for name in PORTS.split(", ")[:4]}
    return {**places, "zoom": zoom, "rotate": rotate}
