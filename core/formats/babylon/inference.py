"""Finds the types that are the same in every run, so that their blocks are linked as glTF's are."""

from ...graph import Constant, Graph
from ...values import DYNAMIC
from .catalogue import Placed
from .values import OBJECT, UNDEFINED, Kind, joined, kind_of
from .world import World

PASSES = 6
"""After so many, variables that still change are all taken to hold anything."""


def infer(graph: Graph, blocks: list[Placed], world: World) -> None:
    """Fills in what each block takes and gives, and the kinds of the variables."""
    is_open = "babylon/Context" in world.ops
    world.kinds = [DYNAMIC if is_open else _lasting(kind_of(v.initial)) for v in world.variables]
    for turn in range(PASSES + 1):
        if turn == PASSES:
            world.kinds = [DYNAMIC] * len(world.kinds)
        for index in graph.order:
            if index < len(blocks):
                if not graph.nodes[index].has_flows:
                    _take(blocks[index], blocks)
                _give(blocks[index])
        before = world.kinds.copy()
        for node, p in zip(graph.nodes, blocks, strict=False):
            if node.has_flows:
                _take(p, blocks)
                for variable, kind in zip(
                    node.config.get("variables", ()), p.takes.values(), strict=False
                ):
                    world.kinds[variable] = joined(world.kinds[variable], kind)
        if world.kinds == before:
            return


def _lasting(kind: Kind) -> Kind:
    """A variable that starts as one of these can be given anything from outside."""
    return DYNAMIC if kind in (OBJECT, UNDEFINED) else kind


def _take(p: Placed, blocks: list[Placed]) -> None:
    p.takes = {
        name: kind_of(source.value)
        if isinstance(source, Constant)
        else blocks[source.node].gives[source.socket]
        for name, source in p.inputs.items()
    }


def _give(p: Placed) -> None:
    usual = {
        name: DYNAMIC if value is None else kind_of(value)
        for name, value in p.shape.outputs.items()
    }
    p.gives = usual | dict(p.block.gives(p))
