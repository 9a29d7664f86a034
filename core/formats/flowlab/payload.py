"""Parses a payload: the JSON that Flowlab copies to the clipboard, in schema 3 or 2.

Only its structure is read here, whatever the behaviours are.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from math import isfinite
from typing import NamedTuple

from ...diagnostics import Diagnostic, FlowgraphError, error, misfit, quote
from ...json_text import parse_json
from ...values import as_int, is_number
from ..gltf.document import Json, dig
from . import limits

BUNDLE, BUNDLE_INPUT, BUNDLE_OUTPUT = (f"logic.NodeGroup{end}" for end in ("", "Input", "Output"))
CUSTOM = "logic.logic.Code"
STRUCTURE_KEYS = ("id", "behaviorType", "inputCount", "outputCount", "v", "version", "group")
EDITOR_KEYS = ("x", "y", "name", "notes", "n_o", "isMenuItem")
REFERENCE = re.compile(r"([io])([0-9]{1,9})\Z")


class Port(NamedTuple):
    """An input or an output, by the index of its node and its index in that node."""

    node: int
    number: int


class PayloadLink(NamedTuple):
    """A link from an output to an input."""

    source: Port
    target: Port
    location: str


@dataclass(slots=True)
class PayloadNode:
    """One of a payload's `nodes`."""

    json: Json
    location: str
    schema: int
    type: str
    x: float
    y: float
    version: int
    inputs: int | None
    outputs: int | None
    """The counts of ports, where the file gives them."""
    bundles: tuple[int, ...] = ()
    """The bundles that the node lies in, the outermost first."""
    chosen: str | None = None
    """The behaviour that the user has chosen for its type. An empty text is none at all."""
    keys: Mapping[str, str] = field(default_factory=dict)
    """By setting, the key that the user has chosen for it."""

    def text(self, key: str) -> str:
        """Return the string under a key of the node's JSON, or an empty one."""
        given = self.json.get(key)
        return given if isinstance(given, str) else ""

    def setting_keys(self) -> list[str]:
        """Return the keys of the settings that the node gives. A null counts as left out."""
        common = STRUCTURE_KEYS + EDITOR_KEYS
        return [key for key, value in self.json.items() if key not in common and value is not None]


class Payload:
    """The nodes, links and labelled boxes of a copy of Flowlab behaviours.

    Raises FlowgraphError for a fault with no clear meaning. Other faults become `warnings`.
    """

    def __init__(self, root: object, prefix: str = "") -> None:
        self.location = f"{prefix}/data/behavior"
        self._body = dig(root, "data/behavior")
        if not isinstance(self._body, dict):
            message = 'This is not a copy of Flowlab behaviours: it has no "data.behavior" object.'
            raise error("bad-payload", message, self.location)
        self.warnings: list[Diagnostic] = []
        self._schema = self._read_schema()
        self.ids: dict[str, int] = {}
        nodes, links = self._array("nodes"), self._array("links")
        self._limit(len(nodes), limits.NODES, "behaviours", "nodes")
        self._limit(len(links), limits.LINKS, "links", "links")
        self.saved_nodes = [self._read_node(index, node) for index, node in enumerate(nodes)]
        ports = sum((each.inputs or 0) + (each.outputs or 0) for each in self.saved_nodes)
        self._limit(ports, limits.ALL_PORTS, "ports", "nodes")
        self._nest()
        self.links = [
            found for index, link in enumerate(links) if (found := self._read_link(index, link))
        ]
        self.boxes = [box for box in self._array("frames") if isinstance(box, dict)]

    def index_of(self, id_: object) -> int | None:
        """Return the index of the node with an id, or None."""
        return self.ids.get(_id(id_))

    def port(self, reference: object, direction: str) -> Port | None:
        """Return the port that a reference such as `1o0` names, or None if there is none."""
        if not (isinstance(reference, str) and (found := REFERENCE.search(reference))):
            return None
        node = self.ids.get(reference[: found.start()])
        return Port(node, int(found[2])) if node is not None and found[1] == direction else None

    def drop(self, why: str, location: str) -> None:
        """Add the warning that a link or a port is left unused."""
        self.warnings.append(
            Diagnostic("bad-link", "warning", f"{why}, so it is unused.", location)
        )

    def _limit(self, count: int, most: int, what: str, key: str) -> None:
        if count > most:
            message = f"There are more than {most:,} {what}."
            raise error("size-limit", message, f"{self.location}/{key}")

    def _read_schema(self) -> int:
        given = self._body.get("v")
        if given is not None and _id(given) not in ("2", "3"):
            message = f'Schema {quote(given)} cannot be read; only "2" and "3" can.'
            raise error("bad-payload", message, f"{self.location}/v")
        return int(_id(given) or 3)

    def _array(self, key: str) -> list[object]:
        given = self._body.get(key)
        if given is not None and not isinstance(given, list):
            raise _expected("an array", given, f"{self.location}/{key}")
        return given or []

    def _read_node(self, index: int, node: object) -> PayloadNode:
        at = f"{self.location}/nodes/{index}"
        if not isinstance(node, dict):
            raise _expected("an object", node, at)
        id_, type_ = _id(node.get("id")), node.get("behaviorType")
        if not id_:
            raise _expected("an id", node.get("id"), f"{at}/id")
        if self.ids.setdefault(id_, index) != index:
            message = f"Nodes {self.ids[id_]} and {index} both have the id {quote(id_)}."
            raise error("bad-payload", message, f"{at}/id")
        if not (isinstance(type_, str) and type_):
            raise _expected("the name of a type", type_, f"{at}/behaviorType")
        x, y = (_coordinate(node, key, at) for key in "xy")
        version = _whole(node, "version" if node.get("v") is None else "v", 2**31 - 1, at)
        counts = [_whole(node, key, limits.PORTS, at) for key in ("inputCount", "outputCount")]
        return PayloadNode(node, at, self._schema, type_, x, y, version or 1, counts[0], counts[1])

    def _nest(self) -> None:
        owners = list(map(self._owner, self.saved_nodes))
        for index, saved in enumerate(self.saved_nodes):
            path: list[int] = []
            while (owner := owners[index]) is not None:
                if owner in path:
                    at = f"{self.saved_nodes[owner].location}/group"
                    raise error("bad-payload", f"Bundle {owner} lies inside itself.", at)
                if len(path) == limits.BUNDLE_NESTING:
                    message = f"Bundles are nested more than {limits.BUNDLE_NESTING} deep."
                    raise error("size-limit", message, f"{saved.location}/group")
                path.append(index := owner)
            saved.bundles = tuple(reversed(path))

    def _owner(self, saved: PayloadNode) -> int | None:
        group = saved.json.get("group")
        owner = self.index_of(group)
        if owner is not None and self.saved_nodes[owner].type == BUNDLE:
            return owner
        # A copy made inside a bundle names that bundle without holding it.
        if owner is not None or not (group is None or group == "" or _id(group)):
            raise _expected("the id of a bundle", group, f"{saved.location}/group")
        return None

    def _read_link(self, index: int, link: object) -> PayloadLink | None:
        at = f"{self.location}/links/{index}"
        ends = [link.get("output_id"), link.get("input_id")] if isinstance(link, dict) else link
        if not (isinstance(ends, list) and len(ends) == 2):
            raise _expected("an output and an input", link, at)
        source, target = self.port(ends[0], "o"), self.port(ends[1], "i")
        if source and target:
            return PayloadLink(source, target, at)
        end, what = (ends[1], "input") if source else (ends[0], "output")
        self.drop(f"A link names {quote(end)}, which is no node's {what}", at)
        return None


def parse_payload(text: str | bytes) -> Json:
    """Return pasted text as JSON. Raises FlowgraphError unless it is a valid payload."""
    root: Json = parse_json(text.lstrip("\ufeff") if isinstance(text, str) else text)
    Payload(root)
    return root


def payload_text(payload: Json) -> str:
    """Return a payload as the text that Flowlab's Import takes."""
    return json.dumps(payload, separators=(",", ":"))


def _id(given: object) -> str:
    number = as_int(given)
    return given if isinstance(given, str) else "" if number is None else str(number)


def _coordinate(node: Json, key: str, at: str) -> float:
    given = node.get(key)
    if given is not None and not (is_number(given) and isfinite(given)):
        raise _expected("a number", given, f"{at}/{key}")
    return float(given or 0)


def _whole(node: Json, key: str, most: int, at: str) -> int | None:
    given = node.get(key)
    is_digits = isinstance(given, str) and re.fullmatch("[0-9]{1,9}", given)
    number = as_int(int(str(given)) if is_digits else given)
    if given is not None and (number is None or not 0 <= number <= most):
        raise _expected(f"a whole number from 0 to {most:,}", given, f"{at}/{key}")
    return number


def _expected(what: str, found: object, location: str) -> FlowgraphError:
    return error("bad-payload", misfit(what, found), location)
