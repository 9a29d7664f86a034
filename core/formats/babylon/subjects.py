"""Says what each block acts on, for the line under its title."""

from ...graph import Graph
from ...values import Value
from .block_definition import BlockInstance
from .values import Ref, show

SUBJECTS = (
    *("object", "asset", "targetMesh", "sourceMesh", "animationGroup", "animationToPause"),
    *("propertyName", "key", "sound"),
)
"""The inputs whose constant values say what a block acts on."""


def subject_of(graph: Graph, index: int, instance: BlockInstance) -> str:
    """Return what a block acts on, such as `Door · position.x`."""

    def text_of(value: Value) -> str:
        return instance.scene.name_of(value) if type(value) is Ref else show(value)

    config = graph.nodes[index].config
    if "event" in config:
        return graph.events[config["event"]].id or ""
    variables = [config["variable"]] if "variable" in config else config.get("variables", ())
    parts = [instance.constant(name) for name in SUBJECTS if name in instance.inputs]
    parts += [instance.config.get(key) for key in ("messageTemplate", "value", "jsonPointer")]
    parts += [", ".join(str(graph.variables[each].name) for each in variables[:4])]
    return " · ".join(text_of(each) for each in parts if each not in (None, ""))[:200]
