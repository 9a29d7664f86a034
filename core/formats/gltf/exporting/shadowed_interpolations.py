"""Interpolates a variable beside each property whose own interpolation fails in Babylon.js.

It refuses to interpolate a morph weight, and lets an animation overwrite an interpolation. Each
tick copies the variable where the property differs, which by the specification it does not.
"""

import re
from collections import defaultdict

from ....values import BOOL, FLOAT
from ..document import Json
from ..read_only_properties import value_at
from .animated_writes import animations_by_pointer, template_pattern
from .graph_editor import GraphEditor, are_marked, mark
from .graph_writer import setting

WEIGHT = re.compile(r"/nodes/(\d+)/weights/(\d+)")
INTERPOLATE = "pointer/interpolate"
MARK = "flowgraphShadowed"
"""The key in the extras of a write that an earlier export has given such a variable."""


def shadow_interpolations(root: Json, editor: GraphEditor) -> bool:
    """Give a graph such variables, and say whether it needs any."""
    writers = defaultdict(list)
    for index, node in editor.using("pointer/set", INTERPOLATE):
        writers[str(setting(node, "pointer"))].append(index)
    animated = animations_by_pointer(root, editor)
    # A write through a computed pointer could not cancel the variable's interpolation.
    computed = [*filter(None, map(template_pattern, writers))]
    steps = [
        _shadow(editor, pointer, indices)
        for pointer, indices in writers.items()
        if (pointer in animated or _is_weight(root, pointer))
        and any(editor.op_of(editor.node(each)) == INTERPOLATE for each in indices)
        and not any(each.fullmatch(pointer) for each in computed)
        and not are_marked(map(editor.node, indices), MARK)
    ]
    if not steps:
        return False
    editor.handle("event/onTick", *steps)
    return True


def _is_weight(root: Json, pointer: str) -> bool:
    if not (match := WEIGHT.fullmatch(pointer)):
        return False
    mesh = value_at(root, f"/nodes/{match[1]}/mesh")
    return value_at(root, f"/meshes/{mesh}/primitives/0/targets/{match[2]}") is not None


def _shadow(editor: GraphEditor, pointer: str, writers: list[int]) -> Json:
    """Change the nodes that write one property, and return the step that each tick needs."""
    type_ = str(editor.signature(setting(editor.node(writers[0]), "type")))
    is_rotation = pointer.startswith("/nodes/") and pointer.endswith("/rotation")
    shadow, goal = (editor.variable(f"{pointer} {name}", type_) for name in ("eased", "goal"))
    duration = editor.variable(f"{pointer} duration", FLOAT)
    running = editor.variable(f"{pointer} is easing", BOOL, False)
    now, value = editor.read(pointer, type_), editor.get(shadow)
    write = editor.write(pointer, type_, value)
    copy = editor.branch(editor.math("eq", now, value), None, write)
    mark(map(editor.node, (write["node"], *writers)), MARK)
    # In Babylon.js, a variable that is set straight from a pointer goes on following the property.
    begin = editor.assign({shadow: editor.math("max", now, now)})
    begin = editor.branch(editor.get(running), None, begin)
    for index in writers:
        node = editor.node(index)
        if editor.op_of(node) != INTERPOLATE:
            editor.after(node, "out", editor.assign({shadow: value, running: False}))
            continue
        inputs = node["values"]
        hold = editor.assign({goal: inputs["value"], duration: inputs["duration"]})
        inputs |= {"value": editor.get(goal), "duration": editor.get(duration)}
        own = editor.new_node(INTERPOLATE, inputs, pointer=pointer, type=editor.type_index(type_))
        mark([own], MARK)
        editor.before(index, hold, begin, editor.step(own))
        node |= editor.new_node("variable/interpolate", {}, variable=shadow, useSlerp=is_rotation)
        editor.after(node, "out", editor.assign({running: True}))
        editor.after(node, "done", editor.assign({running: False}, copy))
    return editor.branch(editor.get(running), copy)
