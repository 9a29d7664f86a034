"""Puts the handlers of nodes before those of their ancestors.

Babylon.js runs the handlers of one node backwards if a handler of an ancestor comes before them.
By the specification, only their order among themselves matters.
"""

from collections import Counter

from .graph_editor import GraphEditor
from .graph_writer import setting
from .relayed_events import HANDLERS
from .watched_nodes import WatchedNodes


def order_handlers(file: WatchedNodes, editor: GraphEditor) -> bool:
    """Put a graph's click and hover handlers in the order of bubbling. Says whether that helps."""
    handlers = {
        index: (editor.op_of(node), file.path(owner))
        for index, node in editor.using(*HANDLERS)
        if isinstance(owner := setting(node, "nodeIndex"), int) and 0 <= owner < len(file.nodes)
    }
    seen, is_needed = Counter[tuple[str, int]](), False
    for op, (*above, owner) in handlers.values():
        is_needed |= bool(seen[op, owner]) and any(seen[op, each] for each in above)
        seen[op, owner] += 1
    if not is_needed:
        return False
    editor.put_first(sorted(handlers, key=lambda index: -len(handlers[index][1])))
    return True
