"""Lets clicks and hovers reach a handler from the nodes that Babylon.js takes from below it.

Such a node gets handlers of its own, which only take note. If the ancestor has not had the same
event by the next tick, or by the time that a click is further up, that runs its flows. By the
specification it always has.
"""

from collections import defaultdict
from collections.abc import Mapping
from itertools import product

from ....graph import Sockets
from ....ops import REGISTRY
from ....values import BOOL, INT
from ..document import Json
from .graph_editor import GraphEditor, are_marked, mark, redirect
from .graph_writer import setting
from .watched_nodes import WatchedNodes

SELECT, HOVER_IN, HOVER_OUT = HANDLERS = "event/onSelect", "event/onHoverIn", "event/onHoverOut"
MARK = "flowgraphRelayed"
"""The key in the extras of a handler that needs no relay when its file is exported again."""


def relay_events(
    file: WatchedNodes, editor: GraphEditor, detached: Mapping[int, list[int]]
) -> bool:
    """Give a graph relays, and say whether it needs any. `detached` is from `detached_nodes`."""
    handlers: dict[int, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for index, node in editor.using(*HANDLERS):
        owner = setting(node, "nodeIndex")
        if isinstance(owner, int) and owner in detached and not are_marked([node], MARK):
            handlers[owner][editor.op_of(node)].append(index)
    # An event that a handler has stopped would be taken for one that was lost.
    if not handlers or any(editor.using("event/stopPropagation")):
        return False
    readers, steps, missed_clicks = editor.readers(), [], []
    for owner in sorted(handlers):
        relay = _Relay(editor, owner, detached[owner], handlers[owner], readers)
        if HOVER_IN in handlers[owner] or HOVER_OUT in handlers[owner]:
            steps.append(relay.hovers())
        if SELECT in handlers[owner]:
            steps.append(clicks := relay.clicks())
            missed_clicks.append((file.path(owner)[:-1], clicks))
    editor.handle("event/onTick", *steps)
    for above, step in sorted(missed_clicks, key=lambda each: len(each[0])):
        for _, node in editor.using(SELECT):
            if setting(node, "nodeIndex") in above:
                editor.after(node, "out", step)
    return True


class _Relay:
    """Makes the steps that a tick runs for the handlers of one node."""

    def __init__(
        self,
        editor: GraphEditor,
        owner: int,
        sources: list[int],
        handlers: Mapping[str, list[int]],
        readers: Mapping[tuple[int, str], list[Json]],
    ) -> None:
        self._editor, self._owner, self._sources = editor, owner, sources
        self._handlers, self._readers = handlers, readers

    def clicks(self) -> Json:
        editor, missed = self._editor, self._variable("missed a click", BOOL, False)
        run = self._listen(SELECT, editor.assign({missed: True}), editor.assign({missed: False}))
        return editor.branch(editor.get(missed), editor.assign({missed: False}, run))

    def hovers(self) -> Json:
        editor, math = self._editor, self._editor.math
        below, own = (self._variable(name, INT, 0) for name in ("hovers below", "hovers"))
        entered = self._variable("relays a hover", BOOL, False)

        def count(variable: int, step: int) -> Json:
            return editor.assign({variable: math("add", editor.get(variable), step)})

        enter = self._listen(HOVER_IN, count(below, 1), count(own, 1))
        leave = self._listen(HOVER_OUT, count(below, -1), count(own, -1))
        is_outside = math("le", editor.get(own), 0)
        is_missed = math("and", math("gt", editor.get(below), 0), is_outside)
        change = editor.branch(is_missed, enter, editor.branch(is_outside, leave))
        is_same = math("eq", is_missed, editor.get(entered))
        return editor.branch(is_same, None, editor.assign({entered: is_missed}, change))

    def _variable(self, name: str, type_: str, *initial: bool | int) -> int:
        return self._editor.variable(f"/nodes/{self._owner} {name}", type_, *initial)

    def _listen(self, op: str, at_source: Json, at_owner: Json) -> Json | None:
        """Add handlers that run two steps. Return a step that runs the owner's original flows."""
        editor, originals, sockets = self._editor, self._handlers.get(op, []), REGISTRY[op].sockets
        assert isinstance(sockets, Sockets)
        flows = [editor.originals[each].get("flows", {}).get("out") for each in originals]
        read = [s for s in sockets.outputs if any((i, s) in self._readers for i in originals)]
        kept, noted = (
            {s: self._variable(f"{kind} {op} {s}", sockets.outputs[s]) for s in read}
            for kind in ("last", "noted")
        )
        own = editor.handle(op, at_owner, nodeIndex=self._owner)
        added = [editor.handle(op, at_source, nodeIndex=each) for each in self._sources]
        mark(map(editor.node, (own, *added, *originals)), MARK)
        if not read:
            return editor.sequence(*flows)
        for index in (*added, *originals):
            variables = noted if index in added else kept
            values = {variables[each]: {"node": index, "socket": each} for each in read}
            editor.after(editor.node(index), "out", editor.assign(values))
        for index, socket in product(originals, read):
            redirect(self._readers.get((index, socket), ()), editor.get(kept[socket]))
        copies = {kept[each]: editor.get(noted[each]) for each in read}
        return editor.assign(copies, editor.sequence(*flows))
