"""What a user can do to a draft's variables and events."""

from itertools import count

from ....diagnostics import quote
from ....values import FLOAT, Value
from ..document import Json
from .constants import fitting, literal
from .draft import DELETED, Draft


def add_variable(draft: Draft, type_: str, name: str = "variable") -> int:
    name = unique(name, [each.name for each in draft.graph.variables])
    variable = {"name": name, **fitting(draft.type_index(type_), type_, "", {})}
    return _replace(draft, "variables", len(draft.graph.variables), variable)


def change_variable(draft: Draft, index: int, **changes: Value) -> None:
    """Any of `name`, `type` and `value`."""
    old = draft.header["variables"][index]
    _replace(draft, "variables", index, _changed(draft, old, **changes))


def add_event(draft: Draft) -> int:
    id_ = unique("event", [each.id for each in draft.graph.events])
    return _replace(draft, "events", len(draft.graph.events), {"id": id_})


def rename_event(draft: Draft, index: int, id_: str) -> None:
    """Without an id, it is internal to the graph."""
    others = [each.id for i, each in enumerate(draft.graph.events) if i != index]
    event = {key: part for key, part in draft.header["events"][index].items() if key != "id"}
    _replace(draft, "events", index, event | ({"id": unique(id_, others)} if id_ else {}))


def add_event_value(draft: Draft, index: int) -> None:
    values = draft.header["events"][index].get("values", {})
    value = fitting(draft.type_index(FLOAT), FLOAT, "", {})
    _set_values(draft, index, {**values, unique("value", list(values)): value})


def change_event_value(draft: Draft, index: int, socket: str, **changes: Value) -> None:
    """Any of `name`, `type` and `value`. Links and constants follow a new name."""
    values = draft.header["events"][index]["values"]
    name = unique(changes.pop("name", socket) or socket, ["event", *values.keys() - {socket}])
    values = values | {socket: _changed(draft, values[socket], **changes)}
    if name != socket:
        _rename_socket(draft, draft.users("event", index), socket, name)
    _set_values(draft, index, _renamed(values, socket, name))


def remove_event_value(draft: Draft, index: int, socket: str) -> None:
    values = draft.header["events"][index]["values"]
    _set_values(draft, index, {name: each for name, each in values.items() if name != socket})


def remove(draft: Draft, kind: str, index: int) -> None:
    """A `variable` or an `event`. Raises ValueError while a node uses it."""
    if users := draft.users(kind, index):
        raise ValueError(f"the {kind} is used by node{'s' * (len(users) > 1)} {quote(users)[1:-1]}")
    left = {"type": draft.type_index(FLOAT)} if kind == "variable" else {}
    _replace(draft, f"{kind}s", index, {DELETED: True, **left})


def unique(name: str, taken: list[str | None]) -> str:
    numbered = (f"{name} {number}" for number in count(2))
    return name if name not in taken else next(each for each in numbered if each not in taken)


def _changed(draft: Draft, old: Json, **changes: Value) -> Json:
    rest = {key: part for key, part in old.items() if key != "value"}
    if "type" in changes:
        old = rest | fitting(draft.type_index(changes["type"]), changes["type"], "", old)
    if "value" in changes:
        old = rest | literal(old["type"], draft.tables.types[int(old["type"])], changes["value"])
    return old | ({"name": changes["name"]} if "name" in changes else {})


def _rename_socket(draft: Draft, users: list[int], old: str, new: str) -> None:
    """Among the inputs of some nodes, and in the links that read their outputs."""

    def follow(source: Json) -> Json:
        is_read = source.get("node") in users and source.get("socket", "value") == old
        return source | {"socket": new} if is_read else source

    changes = {}
    for index in {*users, *(reader for each in users for reader in draft.readers[each])}:
        node = draft.nodes[index] or {}
        inputs = {name: follow(source) for name, source in node.get("values", {}).items()}
        changes[index] = node | {"values": _renamed(inputs, old, new) if index in users else inputs}
    draft.put(changes)


def _renamed(items: Json, old: str, new: str) -> Json:
    """The order stays."""
    return {new if key == old else key: each for key, each in items.items()}


def _set_values(draft: Draft, index: int, values: Json) -> None:
    event = {key: part for key, part in draft.header["events"][index].items() if key != "values"}
    _replace(draft, "events", index, event | ({"values": values} if values else {}))


def _replace(draft: Draft, key: str, index: int, item: Json) -> int:
    items = list(draft.header.get(key, ()))
    items[index : index + 1] = [item]
    draft.set_header({**draft.header, key: items}, adapts=True)
    return index
