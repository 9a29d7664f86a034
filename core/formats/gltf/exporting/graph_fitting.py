"""Fits a graph that was written for its own indices, space and units to an exported file."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

from ....ops import REGISTRY
from ....pointer_template import Parameter, parse_template
from ....values import FLOAT3, INT, REF
from ..document import Json
from ..object_model import ACTIVE_CAMERA
from ..physics.writing import FILTER_LIST
from ..properties import PHYSICS
from ..read_only_properties import LINKS, UNLIMITED
from ..references import LIGHTS, MATERIALS
from .graph_space import GraphSpace
from .graph_writer import GraphWriter, output, setting
from .renumbering import MISSING, Renumbering

NODES = "/nodes"
GLOBAL_MATRIX = "/nodes/~/globalMatrix"
POINTER_OPS = ("pointer/get", "pointer/set", "pointer/interpolate")
WRITTEN = ("value", "duration", "p1", "p2")
"""The inputs of a pointer node that say what it writes."""
NUMBER = re.compile(r"0|[1-9][0-9]{0,9}")
NO_MEMBER = UNLIMITED
"""The index in a literal pointer to something that the file lacks."""
TO_GLOBAL = {
    **dict.fromkeys(("position", "rayStart", "rayEnd"), GraphSpace.global_point),
    **dict.fromkeys(("impulse", "linearImpulse"), GraphSpace.global_vector),
    "angularImpulse": GraphSpace.global_torque,
}
"""How each vector that an operation on rigid bodies takes leaves the graph's space."""
VELOCITY = f"/nodes/~/extensions/{PHYSICS}/motion/linearVelocity"
_Destination = tuple[str, dict[str, Json]]
"""A pointer template, and the links that give its indices."""


@dataclass(frozen=True)
class GraphFit:
    """How a graph's own scene lies in an exported file. Collections go by pointer, as `/nodes`."""

    indices: Mapping[str, Sequence[int]] = field(default_factory=dict)
    """The file's index for each of the graph's, or -1. A collection left out is unchanged."""
    lengths: Mapping[str, int] = field(default_factory=dict)
    """What `<collection>.length` must give, where the file's length differs."""
    is_alone: bool = False
    """Whether no other graph shares the file."""
    space: int | None = None
    """The file's node that stands for the graph's global space, unless that is the file's."""
    intensity_factors: Mapping[int, float] = field(default_factory=dict)
    """By the graph's light: the file's intensity for 1 of the graph's."""
    morph_holders: Mapping[int, Sequence[int]] = field(default_factory=dict)
    """By the graph's node: the file's nodes with its mesh, which may hang below its own."""
    unshown: Sequence[int] = ()
    """The graph's nodes that are not in its scene, and so not below `space` either."""
    material_copies: Mapping[int, Sequence[int]] = field(default_factory=dict)
    """By the graph's material: the file's copies of it, which are to change along with it."""
    world_scale: float = 1.0
    """The size in the file of one of the graph's metres, for the velocities of bodies."""


def fit_graph(graph: Json, fit: GraphFit) -> Json:
    """Return a copy of a valid graph that does in the file what the graph did in its own scene."""
    return _GraphFitter(graph, fit).run()


class _Member(NamedTuple):
    """The place in a pointer that names a member of a collection."""

    collection: str
    segment: str
    rest: str


def _member_of(pointer: str, collection: str) -> _Member | None:
    if not pointer.startswith(f"{collection}/"):
        return None
    segment, slash, rest = pointer[len(collection) + 1 :].partition("/")
    return _Member(collection, segment, slash + rest)


def _parameter_of(member: _Member) -> Parameter | None:
    return next(iter(parse_template(f"/{member.segment}").parameters), None)


def _shape_of(pointer: str) -> str:
    """Return a pointer template with `~` for each index and parameter."""
    return "".join(
        "/~" if isinstance(each, Parameter) or NUMBER.fullmatch(each) else f"/{each}"
        for each in parse_template(pointer).segments
    )


class _GraphFitter:
    def __init__(self, graph: Json, fit: GraphFit) -> None:
        self._fit, self._writer = fit, GraphWriter(graph)
        self._maps = {
            collection: Renumbering(dict(enumerate(indices)))
            for collection, indices in fit.indices.items()
            if not (fit.is_alone and list(indices) == list(range(len(indices))))
        }
        self._space = None if fit.space is None else GraphSpace(self._writer, fit.space)
        self._factors = {i: float(f) for i, f in fit.intensity_factors.items() if f != 1}
        self._shifted: dict[tuple[str, int, str], Json] = {}
        """The file's index, by collection and by the output that computes the graph's."""

    def run(self) -> Json:
        writer = self._writer
        for variable in writer.graph.get("variables", ()):
            self._renumber_reference(variable)
        for event in writer.graph.get("events", ()):
            for value in event.get("values", {}).values():
                self._renumber_reference(value)
        for node in writer.originals:
            for value in node.get("values", {}).values():
                self._renumber_reference(value)
            writer.relink(node)
            if writer.op_of(node) in POINTER_OPS:
                self._fit_pointer_node(node)
            else:
                self._fit_other_node(node)
        return writer.finish()

    def _mapped_member(self, pointer: str) -> _Member | None:
        return next(filter(None, (_member_of(pointer, each) for each in self._maps)), None)

    def _renumbered(self, pointer: str) -> str | None:
        """Return the file's pointer for one of the graph's, or None if its member is missing."""
        member = self._mapped_member(pointer)
        if member is None or not NUMBER.fullmatch(member.segment):
            return pointer
        index = self._maps[member.collection][int(member.segment)]
        return None if index == MISSING else f"{member.collection}/{index}{member.rest}"

    def _renumber_reference(self, value: Json) -> None:
        if "value" in value and self._writer.signature(value["type"]) == REF:
            if (pointer := self._renumbered(value["value"][0])) is None:
                del value["value"]
            else:
                value["value"] = [pointer]

    def _fit_other_node(self, node: Json) -> None:
        writer, space, index = self._writer, self._space, setting(node, "nodeIndex")
        if NODES in self._maps and isinstance(index, int | float):
            node["configuration"]["nodeIndex"]["value"] = [self._maps[NODES][int(index)]]
        known = REGISTRY.get(writer.op_of(node))
        if known and known.extension == PHYSICS:
            self._fit_physics_node(node, known.node_indices)
            return
        link = writer.keep(node)
        if space and writer.op_of(node) == "event/onSelect":
            for socket in ("selectionPoint", "selectionRayOrigin"):
                self._convert(output(link, socket), space.point)

    def _fit_physics_node(self, node: Json, node_indices: Sequence[str]) -> None:
        """Fit the indices and the vectors that an operation on rigid bodies takes and gives."""
        writer, space, values = self._writer, self._space, node.get("values", {})
        collections = dict.fromkeys(node_indices, NODES) | {"collisionFilterIndex": FILTER_LIST}
        for name, given in values.items():
            if collections.get(name) in self._maps:
                values[name] = self._shifted_index(collections[name], given)
            elif space and name in TO_GLOBAL:
                values[name] = TO_GLOBAL[name](space, given)
        link = writer.keep(node)
        for name in node_indices if NODES in self._maps else ():
            self._convert(output(link, name), partial(self._maps[NODES].inverse.write, writer))
        if space:
            self._convert(output(link, "hitNormal"), space.normal)

    def _fit_pointer_node(self, node: Json) -> None:
        writer, pointer = self._writer, str(setting(node, "pointer"))
        is_read, shape = writer.op_of(node) == "pointer/get", _shape_of(pointer)
        factors = self._factors if shape == f"{LIGHTS}/~/intensity" else {}
        factor = self._look_up(node, LIGHTS, factors, 1.0)
        if shape == VELOCITY and self._fit.world_scale != 1:
            factor = {"type": writer.type_index(FLOAT3), "value": [self._fit.world_scale] * 3}
        unshown = self._fit.unshown if self._space and shape == GLOBAL_MATRIX else ()
        is_unshown = self._look_up(node, NODES, dict.fromkeys(unshown, True), False)
        if factor != 1.0 and not is_read:
            node["values"]["value"] = self._scaled(node["values"]["value"], factor)
        copies = [] if is_read else self._material_copies(node, pointer)
        if weights := self._weight_pointers(pointer):
            node["configuration"]["pointer"]["value"] = weights[:1]
        elif member := self._mapped_member(pointer):
            self._renumber_member(node, member)
        link = writer.keep(node)
        if not is_read:
            self._repeat_write(node, [*((each, {}) for each in weights[1:]), *copies])
        elif factor != 1.0:
            self._convert(link, lambda value: writer.math("div", value, factor))
        elif (space := self._space) and isinstance(is_unshown, dict):
            self._convert(link, lambda own: writer.select(is_unshown, own, space.matrix(own)))
        elif not is_unshown:
            self._fit_result(link, shape, writer.signature(setting(node, "type")))

    def _weight_pointers(self, pointer: str) -> list[str]:
        """Return the file's pointers for a literal one to morph weights: one for each look."""
        member = _member_of(pointer, NODES)
        if not (member and member.rest.startswith("/weights") and NUMBER.fullmatch(member.segment)):
            return []
        holders = self._fit.morph_holders.get(int(member.segment), ())
        return [f"{NODES}/{each}{member.rest}" for each in holders]

    def _material_copies(self, node: Json, pointer: str) -> list[_Destination]:
        """Return where else a node that writes to a material has to write."""
        copies, member = self._fit.material_copies, _member_of(pointer, MATERIALS)
        found: list[_Destination] = []
        for rank in range(max(map(len, copies.values()), default=0)) if member else ():
            assert member
            table = {index: each[rank] for index, each in copies.items() if rank < len(each)}
            if isinstance(copy := self._look_up(node, MATERIALS, table, MISSING), dict):
                found.append((f"{MATERIALS}/[copy]{member.rest}", {"copy": copy}))
            elif copy != MISSING:
                found.append((f"{MATERIALS}/{copy}{member.rest}", {}))
        return found

    def _repeat_write(self, node: Json, destinations: list[_Destination]) -> None:
        """Have a node that has just been kept write its value to further properties."""
        writer, type_ = self._writer, setting(node, "type")
        given = {name: each for name, each in node.get("values", {}).items() if name in WRITTEN}
        if destinations and writer.op_of(node) == "pointer/set" and "node" in given["value"]:
            # The value may be worked out from the property, which the first write has changed.
            own = {name: each for name, each in node["values"].items() if name not in WRITTEN}
            pointer = setting(node, "pointer")
            given["value"] = writer.add("pointer/get", own, pointer=pointer, type=type_)
        made = [
            writer.new_node(writer.op_of(node), given | indices, pointer=pointer, type=type_)
            for pointer, indices in destinations
        ]
        for earlier, later in pairwise([node, *made]):
            writer.insert_after(earlier, later, "out")
        for each, (_, indices) in zip(made, destinations, strict=True):
            if indices and "flows" in each:  # A computed material may have no copy.
                each["flows"]["err"] = each["flows"]["out"]

    def _renumber_member(self, node: Json, member: _Member) -> None:
        """Make a pointer node name the file's member, by its pointer or by its index input."""
        indices, parameter = self._maps[member.collection], _parameter_of(member)
        if NUMBER.fullmatch(member.segment):
            index = indices[int(member.segment)]
            pointer = f"{member.collection}/{NO_MEMBER if index == MISSING else index}{member.rest}"
            node["configuration"]["pointer"]["value"] = [pointer]
        elif parameter and parameter.type == INT:
            given = node["values"][parameter.name]
            node["values"][parameter.name] = self._shifted_index(member.collection, given)

    def _shifted_index(self, collection: str, given: Json) -> Json:
        """Return an input that gives the file's index, for one that gives the graph's."""
        indices = self._maps[collection]
        if "node" not in given:
            return given | {"value": [indices[int(given.get("value", [0])[0])]]}
        key = collection, given["node"], given.get("socket", "value")
        if key not in self._shifted:
            self._shifted[key] = indices.write(self._writer, given)
        return self._writer.value(self._shifted[key])

    def _fit_result(self, link: Json, shape: str, type_: str | None) -> None:
        """Convert what a `pointer/get` gives back to the graph's own terms."""
        writer, space, counted = self._writer, self._space, shape.removesuffix(".length")
        if type_ == INT and counted != shape and counted in self._fit.lengths:
            writer.replace_output("value", lambda: writer.value(self._fit.lengths[counted]))
        elif type_ == INT and LINKS.get(shape) in self._maps:
            indices = self._maps[LINKS[shape]].inverse
            own = cache(lambda: indices.write(writer, link))
            self._restrict(link, own, lambda: writer.math("ge", own(), 0), 0)
        elif space and shape == "/nodes/~/parent":
            self._hide_space(link, type_)
        elif space and shape == GLOBAL_MATRIX:
            self._convert(link, space.matrix)
        elif space and shape == f"{ACTIVE_CAMERA}/position":
            self._convert(link, space.point)
        elif space and shape == f"{ACTIVE_CAMERA}/rotation":
            self._convert(link, space.rotation)

    def _hide_space(self, parent: Json, type_: str | None) -> None:
        """Let the graph's root nodes have no parent, though they are below its space's node."""
        writer, node = self._writer, self._fit.space
        if node is None or node in self._fit.indices.get(NODES, ()) or type_ not in (INT, REF):
            return

        def is_own() -> Json:
            if type_ == INT:
                return writer.math("not", writer.math("eq", parent, node))
            return writer.math("not", writer.add("ref/eq", {"a": parent, "b": f"{NODES}/{node}"}))

        self._restrict(parent, lambda: parent, is_own, 0 if type_ == INT else "")

    def _restrict(
        self, link: Json, value: Callable[[], Json], is_own: Callable[[], Json], default: int | str
    ) -> None:
        """Make a `pointer/get` give `value`, and fail where it finds what is not the graph's."""
        writer = self._writer
        is_valid = cache(lambda: writer.math("and", output(link, "isValid"), is_own()))
        writer.replace_output("isValid", is_valid)
        writer.replace_output("value", lambda: writer.select(is_valid(), value(), default))

    def _convert(self, link: Json, convert: Callable[[Json], Json]) -> None:
        self._writer.replace_output(link["socket"], lambda: convert(link))

    def _look_up(
        self, node: Json, collection: str, table: Mapping[int, float], default: float
    ) -> float | Json:
        """Return a table's entry for the member that a node names, or a link that gives it."""
        writer, member = self._writer, _member_of(str(setting(node, "pointer")), collection)
        if not table or member is None:
            return default
        if (parameter := _parameter_of(member)) is None:
            return table.get(int(member.segment), default)
        given = node["values"][parameter.name]
        if parameter.type == INT:
            if "node" in given:
                return writer.switch(given, table, default)
            return table.get(int(given.get("value", [0])[0]), default)
        by_reference = {self._renumbered(f"{collection}/{i}"): each for i, each in table.items()}
        if "node" not in given:
            return by_reference.get(given.get("value", [""])[0], default)
        found: float | Json = default
        for reference, each in by_reference.items():
            if reference:
                is_it = writer.add("ref/eq", {"a": given, "b": reference})
                found = writer.select(is_it, each, found)
        return found

    def _scaled(self, value: Json, factor: float | Json) -> Json:
        if "value" in value and isinstance(factor, float):
            return value | {"value": [value["value"][0] * factor]}
        return self._writer.math("mul", value, factor)
