"""The Extractor behaviour, which reads a property of an instance."""

from collections.abc import Callable

from ....graph import Usage
from ....runtime.steps import Step
from ....values import Value
from ..behaviour_context import PLACEMENT, BehaviourContext
from ..behaviour_definition import Actions, Config, behaviour
from ..setting_parsers import choice
from ..signals import BULK
from .data import initial_value, variable_table
from .detectors import OBJECT_FILTER, filter_subject, object_filter
from .motion import POSES
from .spawning import STARTING_VALUE

OBJECT_VARIABLE = "object variable"
PROPERTIES: dict[str, Callable[[BehaviourContext, int], Value]] = {
    "x": lambda c, i: c.instances.position(i)[0],
    "y": lambda c, i: c.instances.position(i)[1],
    "alpha": lambda c, i: round(c.looks.of(i).colour[3] * 100, 9),
    "rotation": lambda c, i: c.instances.angle(i),
    "spin speed": lambda c, i: c.game.bodies.spin(i),
    "x velocity": lambda c, i: _velocity(c, i)[0],
    "y velocity": lambda c, i: _velocity(c, i)[1],
    "x scale": lambda c, i: round(c.instances.size(i, 0) * 100, 9),
    "y scale": lambda c, i: round(c.instances.size(i, 1) * 100, 9),
    STARTING_VALUE: lambda c, i: c.game.shared_table(STARTING_VALUE).get(i, 0.0),
    "id": lambda _, i: i + 1.0,
    "name": lambda c, i: c.instances.scene.nodes[c.instances.node_of(i)].name or "",
}


def _velocity(context: BehaviourContext, instance: int) -> tuple[float, float]:
    bodies = context.game.bodies
    across, down = bodies.velocity(instance) if bodies.is_movable(instance) else (0.0, 0.0)
    return across + 0.0, down + 0.0


def _variable_reader(context: BehaviourContext) -> Callable[[BehaviourContext, int], Value]:
    """Return the function that reads the named Object Variable of an instance, or else 0."""
    graph = context.node_context.machine.graph
    declared = [
        (each[PLACEMENT].type, variable_table(context, each), initial_value(each))
        for each in (node.config for node in graph.using("flowlab/ObjectVariable"))
        if each["tag"] == context.config["variable"]
    ]

    def read(_context: BehaviourContext, instance: int) -> Value:
        for type_, kept, initial in declared:
            if context.instances.is_a(instance, type_):
                value = kept.get(instance, initial)
                return context.lists.of(value) if isinstance(value, tuple) else value
        return 0.0

    return read


def _subject(config: Config) -> str:
    what = config["variable"] if config["property"] == OBJECT_VARIABLE else config["property"]
    return " of ".join(filter(None, (what, filter_subject(config))))


@behaviour(
    "Extractor",
    "get > value",
    settings={"property": choice(*PROPERTIES, OBJECT_VARIABLE), "variable": "", **OBJECT_FILTER},
    subject=_subject,
    usage=Usage(POSES),
)
def extractor(context: BehaviourContext) -> Actions:
    """Sends a property of the instance, or of the first that has a type and a name."""
    read = PROPERTIES.get(context.config["property"]) or _variable_reader(context)
    out, keep, types = context.out("value"), object_filter(context), context.instances.types
    is_own = not filter_subject(context.config)
    context.game.shared_table(STARTING_VALUE)

    def get(instance: int, _value: Value) -> Step | None:
        if not is_own:
            context.signals.spend(len(types) * BULK // 16)
        found = (instance,) if is_own else keep(types)
        return out(instance, read(context, found[0])) if found else None

    return {"get": get}
