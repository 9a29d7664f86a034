"""Makes the custom events of several graphs agree, so that the graphs can be merged."""

from collections import defaultdict
from collections.abc import Container, Sequence
from functools import partial
from typing import NamedTuple

from ....diagnostics import error, quote
from ..document import Json
from .graph_writer import GraphWriter, output, setting


def _is_shared(event: Json) -> bool:
    return "id" in event and not event["id"].startswith("_")


def _unused_name(name: str, taken: Container[str], number: int = 2) -> str:
    while f"{name}_{number}" in taken:
        number += 1
    return f"{name}_{number}"


class EventTable:
    """The events of a merged graph. A private id that is taken gets a number."""

    def __init__(self, graphs: Sequence[Json]) -> None:
        self.events: list[Json] = []
        self._indices: dict[str, int] = {}
        self._uses: dict[str, int] = defaultdict(int)
        self._ids = {each.get("id", "") for graph in graphs for each in graph.get("events", ())}

    def add(self, event: Json) -> int:
        """Add an event that `share_events` has prepared, and return its index."""
        if _is_shared(event):
            if event["id"] in self._indices:
                return self._indices[event["id"]]
            self._indices[event["id"]] = len(self.events)
        elif "id" in event:
            self._uses[event["id"]] += 1
            if (uses := self._uses[event["id"]]) > 1:
                event["id"] = _unused_name(event["id"], self._ids, uses)
                self._ids.add(event["id"])
        self.events.append(event)
        return len(self.events) - 1


class _EventValue(NamedTuple):
    signature: str
    initial: list[object] | None

    def written(self, writer: GraphWriter) -> Json:
        inline = {"type": writer.type_index(self.signature)}
        return inline if self.initial is None else inline | {"value": list(self.initial)}


class _SharedEvent:
    """The values that all the graphs together give one event id."""

    def __init__(self) -> None:
        self.values: dict[str, _EventValue] = {}
        self.flags: dict[str, str] = {}
        """For a value that graphs have different defaults for, and that some sender lacks: the
        name of a further value, which says whether it was sent.
        """
        self._disputed: set[str] = set()
        self._sent_by_all: set[str] | None = None

    def declare(self, id_: str, values: dict[str, _EventValue], is_sent: bool) -> None:
        for name, value in values.items():
            first = self.values.setdefault(name, value)
            if first.signature != value.signature:
                raise error(
                    "not-exported",
                    f"The value {quote(name)} of the event {quote(id_)} is {first.signature} in "
                    f"one graph and {value.signature} in another. Rename the event or the value "
                    "in one of them, or play and export them separately.",
                )
            if first != value:
                self._disputed.add(name)
        if is_sent:
            sent = self._sent_by_all
            self._sent_by_all = set(values) if sent is None else sent & values.keys()

    def add_flags(self) -> None:
        if self._sent_by_all is not None:
            for name in sorted(self._disputed - self._sent_by_all):
                flag = f"{name}_isSent"
                self.flags[name] = _unused_name(flag, self.values) if flag in self.values else flag
                self.values[self.flags[name]] = _EventValue("bool", [True])


def share_events(graphs: Sequence[Json]) -> list[Json]:
    """Return copies of some graphs in which the events of one id have the same values.

    A graph still receives its own default for a value that the sender does not have.
    """
    writers = list(map(GraphWriter, graphs))
    shared: dict[str, _SharedEvent] = defaultdict(_SharedEvent)
    for writer in writers:
        senders = (node for node in writer.originals if writer.op_of(node) == "event/send")
        sent = {setting(node, "event") for node in senders}
        for index, event in enumerate(writer.graph.get("events", ())):
            if _is_shared(event):
                shared[event["id"]].declare(event["id"], _values_of(writer, event), index in sent)
    for each in shared.values():
        each.add_flags()
    return [_with_shared_events(writer, shared) for writer in writers]


def _values_of(writer: GraphWriter, event: Json) -> dict[str, _EventValue]:
    return {
        name: _EventValue(str(writer.signature(value["type"])), value.get("value"))
        for name, value in event.get("values", {}).items()
    }


def _with_shared_events(writer: GraphWriter, shared: dict[str, _SharedEvent]) -> Json:
    events = writer.graph.get("events", ())
    for node in writer.originals:
        writer.relink(node)
        link, op = writer.keep(node), writer.op_of(node)
        if op not in ("event/send", "event/receive"):
            continue
        event = events[int(node["configuration"]["event"]["value"][0])]
        if not _is_shared(event):
            continue
        own, union = event.get("values", {}), shared[event["id"]]
        if op == "event/send":
            _send_all_values(writer, node, own, union)
            continue
        for name in own.keys() & union.flags.keys():
            choice = output(link, union.flags[name]), output(link, name), own[name]
            writer.replace_output(name, partial(writer.select, *choice))
    for event in filter(_is_shared, events):
        for name, value in shared[event["id"]].values.items():
            if name not in event.setdefault("values", {}):
                event["values"][name] = value.written(writer)
    return writer.finish()


def _send_all_values(writer: GraphWriter, node: Json, own: Json, union: _SharedEvent) -> None:
    for name, value in union.values.items():
        if name not in own:
            node.setdefault("values", {})[name] = value.written(writer)
    for name, flag in union.flags.items():
        node["values"][flag] = writer.value(name in own)
