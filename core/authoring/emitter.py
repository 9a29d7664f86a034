"""Adds standard operations to a list of graph nodes."""

from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from operator import itemgetter

from ..graph import Constant, Graph, Link, Node, Sockets
from ..ops import REGISTRY
from ..pointer_template import parse_template
from ..runtime.operands import Function, StreamFunction, call, constant
from ..runtime.operation import SocketContext
from ..values import Value
from .folding import fold
from .terms import Term, literal

Config = Mapping[str, Value]
NO_CONFIG: Config = {}


class Emitter:
    """Makes graph nodes. An input is a `Term`, or a Python value that stands for a constant."""

    def __init__(self, graph: Graph, nodes: list[Node]) -> None:
        self.graph, self.nodes = graph, nodes

    def add(self, op: str, config: Config = NO_CONFIG, /, **inputs: Value) -> int:
        """Add a node, and return its index. Raises NodeError if the inputs do not fit."""
        operation, types, sources = REGISTRY[op], {}, {}
        for name, given in inputs.items():
            types[name], sources[name] = given if type(given) is Term else literal(given)
        sockets = operation.sockets
        if not isinstance(sockets, Sockets):
            sockets = sockets(SocketContext(self.graph, config, types, ()))
        ordered = {name: sources[name] for name in sockets.inputs}
        node = Node(op, sockets, config, ordered, {}, len(self.nodes))
        if operation.usage:
            node.usage = operation.usage(node)
        self.nodes.append(node)
        return node.origin

    def result(self, node: int, socket: str = "value") -> Term:
        """Return an output of a node."""
        return Term(self.nodes[node].sockets.outputs[socket], Link(node, socket))

    def math(self, name: str, *operands: Value) -> Term:
        """Return the first result of a pure function, such as `add` or `type/intToFloat`."""
        return self.results(name, *operands)[0]

    def results(self, name: str, *operands: Value) -> list[Term]:
        """Return every result of a pure function. Those of constants are computed at once."""
        op, terms = REGISTRY[name if "/" in name else f"math/{name}"], [*map(literal, operands)]
        types = tuple(term.type for term in terms)
        sockets = _overload(op.name, types)
        known = [each for _, each in terms if isinstance(each, Constant)]
        if len(known) < len(terms):
            node = self.add(op.name, **dict(zip(sockets.inputs, terms, strict=True)))
            return [Term(type_, Link(node, key)) for key, type_ in sockets.outputs.items()]
        whole, count = fold(partial(_compute, op.functions[types]), *known), len(sockets.outputs)
        parts = [fold(itemgetter(i), whole) for i in range(count)] if count > 1 else [whole]
        return list(map(Term, sockets.outputs.values(), parts))

    def select(self, condition: Term, yes: Value, no: Value) -> Term:
        """Return one of two values."""
        if condition.constant is not None:
            return literal(yes if condition.constant else no)
        return self.result(self.add("math/select", condition=condition, a=yes, b=no))

    def get(self, variable: int) -> Term:
        """Return the value of a variable."""
        return self.result(self.add("variable/get", {"variable": variable}))

    def assign(self, variable: int, value: Value) -> int:
        """Add a node that sets a variable."""
        return self.assign_all({variable: value})

    def assign_all(self, values: Mapping[int, Value]) -> int:
        """Add a node that sets several variables at once."""
        inputs = {str(variable): value for variable, value in values.items()}
        return self.add("variable/set", {"variables": tuple(values)}, **inputs)

    def pointer(self, verb: str, owner: Term, path: str, type_: str, **inputs: Value) -> int:
        """Add a pointer node for a property of what a reference names.

        `path` begins with the collection, as in `nodes/scale`.
        """
        collection, _, rest = path.partition("/")
        if owner.constant:
            text = f"{owner.constant}/{rest}"
        else:
            text, inputs = f"/{collection}/{{target}}/{rest}", {"target": owner, **inputs}
        return self.pointer_at(verb, text, type_, **inputs)

    def pointer_at(self, verb: str, text: str, type_: str, /, **inputs: Value) -> int:
        """Add a pointer node. `verb` is get, set or interpolate."""
        config = {"pointer": parse_template(text), "type": type_}
        return self.add(f"pointer/{verb}", config, **inputs)

    def read(self, owner: Term, path: str, type_: str) -> Term:
        """Return the value of a property, which is named as for `pointer`."""
        return self.result(self.pointer("get", owner, path, type_))

    def sequence(self, count: int) -> int:
        """Add a sequence with some output flows, whose names are in its sockets."""
        sockets = Sockets({}, {}, ("in",), flow_names(count))
        self.nodes.append(Node("flow/sequence", sockets, NO_CONFIG, {}, {}, len(self.nodes)))
        return len(self.nodes) - 1

    def fan_out(self, targets: Sequence[Link]) -> Link:
        """Return an input flow that runs some others in order."""
        if len(targets) == 1:
            return targets[0]
        node = self.nodes[self.sequence(len(targets))]
        node.flows = dict(zip(node.sockets.flow_outputs, targets, strict=True))
        return Link(node.origin, "in")


def flow_names(count: int) -> tuple[str, ...]:
    """Return names for output flows that sort, as text, in their own order."""
    return tuple(str(place).zfill(len(str(count - 1))) for place in range(count))


def _compute(function: Function | StreamFunction, *values: Value) -> Value:
    return call(function, [*map(constant, values)]).get()


@lru_cache(maxsize=1024)
def _overload(op: str, types: tuple[str, ...]) -> Sockets:
    return next(each for each in REGISTRY[op].overloads if tuple(each.inputs.values()) == types)
