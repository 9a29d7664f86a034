"""Reads and validates what a graph's nodes refer to: types, variables, events, declarations."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from ... import limits
from ...diagnostics import quote
from ...graph import Event, Graph, Sockets, Variable
from ...ops import REGISTRY
from ...pointer_template import check_pointer
from ...runtime.operation import ADAPTERS, Operation
from ...values import DEFAULTS, REF, Value, convert, default
from .document import Json
from .faults import Faults, Repaired

UNKNOWN = "<faulty>"
"""The type of what is already reported as faulty. Nothing more is said about its uses."""


class Declaration(NamedTuple):
    """A declared operation, with the value sockets that the file declares for it."""

    name: str
    op: Operation | None
    """The operation, or None where it is not supported."""
    declared: Sockets


class GraphHeader:
    """A graph's types and declarations. Reading them also fills in its variables and events."""

    def __init__(
        self,
        source: Json,
        graph: Graph,
        faults: Faults,
        reference: Callable[[str], str],
        repaired: Repaired | None,
    ) -> None:
        self._faults, self._reference, self.repaired = faults, reference, repaired
        self.types: list[str] = []
        self.declarations: list[Declaration | None] = []
        self._seen: set[object] = set()
        at = graph.location
        graph.name = faults.string(source, "name", at)
        for index, item, location in faults.members(source, "types", list, at):
            self.types.append(UNKNOWN if item is None else self._signature(index, item, location))
        self.own_types = repaired.types if repaired else len(self.types)
        for _, item, location in faults.members(source, "variables", list, at):
            graph.variables.append(self._variable(item, location))
        for _, item, location in faults.members(source, "events", list, at):
            graph.events.append(self._event(item or {}, location))
        for index, item, location in faults.members(source, "declarations", list, at):
            self.declarations.append(None if item is None else self._declare(index, item, location))
        self.own_declarations = repaired.declarations if repaired else len(self.declarations)

    def type_of(self, owner: Json | None, location: str) -> str:
        """Return the type that an object's `type` index names, or UNKNOWN."""
        if owner is None:
            return UNKNOWN
        index = self._faults.index(owner, "type", self.own_types, "types", location)
        return UNKNOWN if index is None else self.types[index]

    def literal(self, owner: Json | None, location: str) -> tuple[str, Value]:
        """Return the type and value of a variable, an event value or an inline input."""
        type_ = self.type_of(owner, location)
        items = self._faults.collection(owner or {}, "value", list, location)
        if not items or type_ == UNKNOWN:
            return type_, default(type_)
        if type_ not in DEFAULTS:
            is_text = len(items) == 1 and isinstance(items[0], str)
            return type_, items[0] if is_text else quote(items)
        try:
            value = convert(type_, items)
            if type_ == REF:
                check_pointer(value)
                value = self._reference(value)
        except ValueError as why:
            self._faults.error(
                "literal", f"{quote(items)} does not fit: {why}.", f"{location}/value"
            )
            return type_, default(type_)
        return type_, value

    def _once(self, key: tuple[object, ...], location: str) -> None:
        if key in self._seen:
            message = f"The {key[0]} {quote(key[1])} is there twice."
            self._faults.error("duplicate", message, location)
        self._seen.add(key)

    def _signature(self, index: int, item: Json, location: str) -> str:
        signature = self._faults.string(item, "signature", location, required=True)
        if signature == "custom":
            return f"custom type {index}"
        if signature is not None and signature in DEFAULTS:
            self._once(("type", signature), location)
            return signature
        if signature is not None:
            message = f"{quote(signature)} is not a type."
            self._faults.error("unknown-type", message, f"{location}/signature")
        return UNKNOWN

    def _variable(self, item: Json | None, location: str) -> Variable:
        name = self._faults.string(item or {}, "name", location)
        # Writers still name variables by `id`, which is an extra property and so no fault.
        if name is None and item and isinstance(item.get("id"), str):
            name = item["id"]
        return Variable(name, *self.literal(item, location))

    def _event(self, item: Json, location: str) -> Event:
        id_, values = self._faults.string(item, "id", location), {}
        if id_ is not None:
            self._once(("event id", id_), f"{location}/id")
        for name, value, at in self._faults.members(item, "values", dict, location):
            if name == "event":
                self._faults.error("reserved-name", 'No event value can be named "event".', at)
            values[name] = Variable(name, *self.literal(value, at))
        if len(values) > limits.EVENT_VALUES:
            message = f"The event has more than {limits.EVENT_VALUES} values."
            self._faults.error("size-limit", message, f"{location}/values")
        return Event(id_, self._faults.string(item, "name", location), values)

    def _declare(self, index: int, item: Json, location: str) -> Declaration | None:
        faults, errors = self._faults, self._faults.errors
        name = faults.string(item, "op", location, required=True)
        extension = faults.string(item, "extension", location)
        inputs, outputs = (
            {
                id_: self.type_of(each, at)
                for id_, each, at in faults.members(item, key, dict, location)
            }
            for key in ("inputValueSockets", "outputValueSockets")
        )
        if name is None or faults.errors > errors:
            return None
        self._once(("declaration of", name, extension, frozenset(inputs.items())), location)
        op, declared = REGISTRY.get(name), Sockets(inputs, outputs)
        if extension is None:
            if op is None or op.extension:
                message = f"{quote(name)} is not in the specification, and names no extension."
                faults.error("unknown-operation", message, f"{location}/op")
                return None
            if inputs or outputs:
                message = f"{quote(name)} is a core operation, so it cannot declare its sockets."
                faults.error("declared-sockets", message, location)
            return Declaration(name, op, declared)
        if self.repaired and index >= self.repaired.declarations:
            return Declaration(name, op, declared)
        if op and op.open_sockets:
            op = replace(op, sockets=op.typed_sockets(inputs, outputs))
        if op is None or op.extension != extension or extension == ADAPTERS:
            why = f"{quote(name)} of the extension {quote(extension)} is not supported"
        elif isinstance(op.sockets, Sockets) and op.sockets[:2] != declared[:2]:
            why = f"{quote(name)} is not declared with the sockets that {extension} gives it"
        else:
            return Declaration(name, op, declared)
        faults.warn("unsupported-operation", f"{why}, so its nodes do nothing.", location)
        return Declaration(name, None, declared)
