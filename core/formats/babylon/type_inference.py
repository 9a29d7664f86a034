"""Finds the types that are the same in every run, so that their blocks are linked as glTF's are."""

from ...graph import Constant, Graph
from ...values import DYNAMIC
from .block_definition import BlockInstance
from .coordinator import Coordinator
from .values import OBJECT, UNDEFINED, ValueType, common_type, type_of

PASSES = 6
"""The number of passes after which all variables are taken to hold any type."""


def infer(graph: Graph, blocks: list[BlockInstance], coordinator: Coordinator) -> None:
    """Fill in the types of each block's inputs and outputs, and of the variables."""
    is_open = "babylon/Context" in coordinator.ops
    coordinator.variable_types = [
        DYNAMIC if is_open else _assumed_type(type_of(v.initial)) for v in coordinator.variables
    ]
    for turn in range(PASSES + 1):
        if turn == PASSES:
            coordinator.variable_types = [DYNAMIC] * len(coordinator.variable_types)
        for index in graph.order:
            if index < len(blocks):
                if not graph.nodes[index].has_flows:
                    _infer_inputs(blocks[index], blocks)
                _infer_outputs(blocks[index])
        before = coordinator.variable_types.copy()
        for node, instance in zip(graph.nodes, blocks, strict=False):
            if node.has_flows:
                _infer_inputs(instance, blocks)
                for variable, value_type in zip(
                    node.config.get("variables", ()), instance.input_types.values(), strict=False
                ):
                    coordinator.variable_types[variable] = common_type(
                        coordinator.variable_types[variable], value_type
                    )
        if coordinator.variable_types == before:
            return


def _assumed_type(value_type: ValueType) -> ValueType:
    """Return the type to assume for a variable that starts with a value of some type.

    One that starts as an object or as undefined can be given anything from outside.
    """
    return DYNAMIC if value_type in (OBJECT, UNDEFINED) else value_type


def _infer_inputs(instance: BlockInstance, blocks: list[BlockInstance]) -> None:
    instance.input_types = {
        name: type_of(source.value)
        if isinstance(source, Constant)
        else blocks[source.node].output_types[source.socket]
        for name, source in instance.inputs.items()
    }


def _infer_outputs(instance: BlockInstance) -> None:
    usual = {
        name: DYNAMIC if value is None else type_of(value)
        for name, value in instance.sockets.outputs.items()
    }
    instance.output_types = usual | dict(instance.definition.output_types(instance))
