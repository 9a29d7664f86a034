"""Multiplies out a global matrix where Babylon.js would give that of the frame before.

It notices that a node itself has moved since the last drawing, but not that an ancestor has.
"""

import re
from functools import cache

from ....scene.model import NODES
from ....values import FLOAT4X4
from ..document import Json
from .animated_writes import with_constants
from .detached_nodes import is_skinned
from .graph_editor import GraphEditor, redirect
from .watched_nodes import WatchedNodes

GLOBAL_MATRIX = re.compile(rf"{NODES}/(\d+)/globalMatrix")
TRANSFORM = re.compile(rf"{NODES}/(\d+)/(?:translation|rotation|scale)")


def refresh_global_matrices(root: Json, file: WatchedNodes, editor: GraphEditor) -> bool:
    """Give a graph such products, and say whether it needs any."""
    gets = ((i, GLOBAL_MATRIX.fullmatch(with_constants(n))) for i, n in editor.using("pointer/get"))
    read = {index: int(match[1]) for index, match in gets if match}
    moving = _moving_nodes(root, editor) if read else set()
    stale = {
        index: node
        for index, node in read.items()
        if node in file.parents and not moving.isdisjoint(file.path(node)[:-1])
        if not any(is_skinned(file.nodes[each]) for each in file.path(node))
    }

    @cache
    def product(node: int) -> Json:
        if moving.isdisjoint(file.path(node)[:-1]):
            return editor.read(f"{NODES}/{node}/globalMatrix", FLOAT4X4)
        own = editor.read(f"{NODES}/{node}/matrix", FLOAT4X4)
        return editor.math("matMul", product(file.parents[node]), own)

    readers = editor.readers() if stale else {}
    stale = {index: node for index, node in stale.items() if (index, "value") in readers}
    for index, node in stale.items():
        # From the top down, so that no call nests deeply.
        products = list(map(product, file.path(node)))
        redirect(readers[index, "value"], products[-1])
    return bool(stale)


def _moving_nodes(root: Json, editor: GraphEditor) -> set[int]:
    """Return the nodes that a graph moves by a constant pointer, or may move by an animation."""
    writes = (node for _, node in editor.using("pointer/set", "pointer/interpolate"))
    found = {
        int(match[1]) for each in writes if (match := TRANSFORM.fullmatch(with_constants(each)))
    }
    animations = root.get("animations", ()) if any(editor.using("animation/start")) else ()
    targets = (channel["target"] for each in animations for channel in each["channels"])
    return found | {
        each["node"] for each in targets if "node" in each and each["path"] != "weights"
    }
