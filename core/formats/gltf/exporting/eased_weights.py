"""Interpolates morph weights through variables, since Babylon.js refuses to interpolate one."""

import re
from collections import defaultdict

from ....values import BOOL, FLOAT
from ..document import Json
from ..read_only_properties import value_at
from .graph_editor import GraphEditor, redirect
from .graph_writer import setting

WEIGHT = re.compile(r"/nodes/(\d+)/weights/(\d+)")
POINTER_OPS = ("pointer/get", "pointer/set", "pointer/interpolate")


def ease_weights(root: Json, graph: Json) -> Json:
    """Return a graph that interpolates a variable for each weight, and copies it on each tick."""
    editor, users, eased = GraphEditor(graph), defaultdict(list), {}
    for index, node in editor.using(*POINTER_OPS):
        pointer = str(setting(node, "pointer"))
        if match := WEIGHT.fullmatch(pointer):
            users[pointer].append(index)
            if editor.op_of(node) == "pointer/interpolate" and _exists(root, *match.groups()):
                eased[pointer] = users[pointer]
        elif "/weights/" in pointer and editor.op_of(node) != "pointer/get":
            return graph  # A computed pointer could not cancel the variable's interpolation.
    if not eased:
        return graph
    readers = editor.readers()
    editor.handle("event/onTick", *(_ease(editor, *each, readers) for each in eased.items()))
    return editor.finish()


def _exists(root: Json, node: str, target: str) -> bool:
    mesh = value_at(root, f"/nodes/{node}/mesh")
    return value_at(root, f"/meshes/{mesh}/primitives/0/targets/{target}") is not None


def _ease(
    editor: GraphEditor, pointer: str, users: list[int], readers: dict[tuple[int, str], list[Json]]
) -> Json:
    """Change the nodes that name one weight, and return the step that each tick needs."""
    weight = editor.variable(pointer, FLOAT, 0.0)
    running = editor.variable(f"{pointer} is easing", BOOL, False)
    value, is_running = editor.get(weight), editor.get(running)
    copy = editor.write(pointer, FLOAT, value)
    begin = editor.branch(is_running, None, editor.assign({weight: editor.read(pointer, FLOAT)}))
    for index in users:
        node = editor.originals[index]
        if editor.op_of(node) == "pointer/get":
            now = editor.select(is_running, value, {"node": index, "socket": "value"})
            redirect(readers.get((index, "value"), ()), now)
        elif editor.op_of(node) == "pointer/set":
            editor.after(node, "out", editor.assign({weight: 0.0, running: False}))
        else:
            node |= editor.new_node("variable/interpolate", {}, variable=weight, useSlerp=False)
            editor.before(index, begin)
            editor.after(node, "out", editor.assign({running: True}))
            editor.after(node, "done", editor.assign({running: False}, copy))
    return editor.branch(is_running, copy)
