"""Converts between objects and the node indices that operations on rigid bodies take and give."""

from collections.abc import Mapping

from ...graph import Link
from ...values import INT, NULL
from ..expansion import Expansion
from ..terms import NodeIndexConstant, Term, literal


def body_reference(x: Expansion) -> Term:
    """Return a reference to the body that the node's Object is or, if chosen, is part of."""
    if isinstance(x.raw_input("object").source, Link):
        return x.object()
    return literal(f"/nodes/{x.scene.body(x.target(), x.within)}")


def body_index(x: Expansion) -> Term:
    """Return the index of the node's Object. One that a link gives is compared with each body."""
    source = x.raw_input("object").source
    if not isinstance(source, Link):
        return Term(INT, NodeIndexConstant(x.scene.body(x.target(), x.within)))
    giver = x.nodes[source.node] if source.node >= 0 else None
    if giver and giver.op == "math/switch" and _is_object_at(giver.inputs):
        return Term(INT, giver.inputs["selection"])
    reference, index = x.object(), literal(-1)
    for node in x.scene.body_nodes(giver.usage.attached_to if giver else None):
        index = x.select(x.math("ref/eq", reference, f"/nodes/{node}"), node, index)
    return index


def object_at(x: Expansion, index: Term) -> Term:
    """Return a reference to the body or collider that has an index."""
    cases = {str(node): f"/nodes/{node}" for node in x.scene.body_nodes(None)}
    config = {"cases": tuple(map(int, cases))}
    return x.result(x.add("math/switch", config, selection=index, default=NULL, **cases))


def _is_object_at(inputs: Mapping[str, object]) -> bool:
    cases = ((key, each) for key, each in inputs.items() if key.isdecimal())
    return all(each == (f"/nodes/{key}",) for key, each in cases)
