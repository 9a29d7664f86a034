"""The inputs that Flowlab documents as passing their value on, whatever the settings are.

A node that cannot run for its settings still does that, so that the rest of its chain plays.
"""

from collections.abc import Mapping

from ...graph import Sockets
from ...runtime.operation import ADAPTERS, Operation, register
from .behaviour_context import OUTPUTS, BehaviourContext
from .behaviour_definition import Actions, flow_linker


def _same(*names: str) -> dict[str, str]:
    return dict(zip(names, names, strict=True))


PASSES: Mapping[str, Mapping[str, str]] = {
    "Alpha": {"%": "out"},
    "Animation": {"start": "play", "go to": "go to"},
    "Attacher": _same("on", "off"),
    "Bar": {"value": "out"},
    "Camera": _same("zoom", "rotate"),
    "Destroyer": {"in": "out"},
    "Enabled": _same("true", "false"),
    "Flip": _same("flip", "back", "toggle"),
    "Label": _same("text", "alpha", "x", "y", "size", "weight", "outline", "r", "g", "b"),
    "LevelPhysics": _same("speed", "drag", "gravity"),
    "Material": _same("friction", "bounce", "density"),
    "Message": {"send": "done"},
    "PauseGame": _same("pause", "play"),
    "PhysicsJoint": _same("on", "off", "break"),
    "PushMotor": _same("x", "y", "forward"),
    "RestartGame": {"go": "out"},
    "Size": _same("%", "x", "y"),
    "SpinMotor": _same("force"),
    "Velocity": _same("x", "y", "forward"),
}
"""By behaviour, the output that each such input leads to."""


def _pass_on(context: BehaviourContext) -> Actions:
    return {name: context.out(output) for name, output in context.config["passes"].items()}


PASS_THROUGH = Operation(
    "flowlab/PassThrough",
    "Passes values on, in the place of a behaviour whose settings cannot be read.",
    Sockets({}, OUTPUTS, ("in",), ("out",)),
    link_flows=flow_linker(_pass_on),
    extension=ADAPTERS,
)
register(PASS_THROUGH)
