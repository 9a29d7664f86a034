"""A graph's JSON under repair. It is not validated yet, so whatever is malformed is passed over."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from ....ops import REGISTRY
from ....values import as_int
from ..document import Json, dig
from ..faults import Added
from .log import RepairLog


def members(owner: object, key: str) -> list[tuple[Any, Json]]:
    """Return the objects in an array or object, with their keys."""
    items = owner.get(key) if isinstance(owner, dict) else None
    if not items:
        return []
    pairs = (
        items.items() if type(items) is dict else enumerate(items) if type(items) is list else ()
    )
    return [pair for pair in pairs if type(pair[1]) is dict]


def setting(node: Json, name: str) -> Any:
    """Return the single value of a configuration property, or None."""
    items = dig(node, f"configuration/{name}/value")
    return items[0] if isinstance(items, list) and len(items) == 1 else None


class GraphJson:
    """A graph's JSON, with the look-ups and edits that repairs need."""

    def __init__(self, source: Json, location: str, log: RepairLog) -> None:
        self.source, self._location, self._log = source, location, log
        self.kinds: set[str] = set()
        """The kinds of fault that have been repaired."""
        self.is_changed = False
        self.added: list[int] = []
        """For each appended node, the index of the file's node that it serves."""
        self.nodes = [(i, n) for i, n in enumerate(self.array("nodes")) if isinstance(n, dict)]
        """The file's own nodes."""
        self.rewritten: set[int] = set()
        """The declarations that repairs changed."""
        self._declared: dict[str, int] = {}

    def note(self, kind: str, *path: str | int, is_fault: bool = True) -> None:
        """Report a repair. Only a fault marks the graph as one from an older writer."""
        self.is_changed = True
        if is_fault:
            self.kinds.add(kind)
        self._log.note(kind, self._location, *path)

    def array(self, key: str) -> list[Any]:
        items = self.source.get(key)
        return items if isinstance(items, list) else []

    def element(self, key: str, index: object) -> Json:
        """Return an object from one of the graph's arrays, or an empty one."""
        items, position = self.array(key), as_int(index)
        item = items[position] if position is not None and 0 <= position < len(items) else None
        return item if isinstance(item, dict) else {}

    def signature(self, owner: object) -> Any:
        """Return the signature of the type that an object's `type` index names."""
        return self.element("types", dig(owner, "type")).get("signature")

    def op(self, node: Json) -> str:
        """Return the name of a node's operation if it is registered, and otherwise ""."""
        declaration = self.element("declarations", node.get("declaration"))
        op = REGISTRY.get(str(declaration.get("op")))
        return op.name if op and op.extension == declaration.get("extension") else ""

    def using(self, *ops: str) -> Iterator[tuple[int, Json]]:
        """Return the file's nodes that have one of some operations, with their indices."""
        wanted = {
            i for i in range(len(self.array("declarations"))) if self.op({"declaration": i}) in ops
        }
        nodes = self.nodes if wanted else ()
        return ((i, node) for i, node in nodes if as_int(node.get("declaration")) in wanted)

    @cached_property
    def literals(self) -> list[tuple[Json, tuple[str | int, ...]]]:
        """Every object of the file that may hold a typed value, with its path there."""
        return [
            *((variable, ("variables", i)) for i, variable in members(self.source, "variables")),
            *(
                (item, (key, index, "values", name))
                for key in ("events", "nodes")
                for index, owner in members(self.source, key)
                for name, item in members(owner, "values")
            ),
        ]

    def type_index(self, signature: str) -> int:
        """Return the index of a type, which is added if the graph lacks it."""
        return Added(self._find_or_add("types", "signature", {"signature": signature}))

    def add_node(self, op: str, serves: int, **parts: Json) -> int:
        """Append a node that serves one of the file's, and return its index."""
        if op not in self._declared:
            declaration = {"op": op}
            if extension := REGISTRY[op].extension:
                self.source["declarations"].append({**declaration, "extension": extension})
                self._declared[op] = len(self.source["declarations"]) - 1
            else:
                self._declared[op] = self._find_or_add("declarations", "op", declaration)
        self.source["nodes"].append({"declaration": Added(self._declared[op]), **parts})
        self.added.append(serves)
        return Added(len(self.source["nodes"]) - 1)

    def _find_or_add(self, key: str, name: str, new: Json) -> int:
        for index, item in enumerate(self.array(key)):
            if dig(item, name) == new[name] and "extension" not in item:
                return index
        items = self.source.setdefault(key, [])
        if isinstance(items, list):
            items.append(new)
        return len(self.array(key)) - 1
