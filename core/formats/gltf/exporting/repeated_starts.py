"""Lets an animation go on in Babylon.js while each tick starts it again from its playhead.

There, an animation stands still in the frame after a start. By the specification such a start
changes nothing if the animation is already on that very way, and so it is skipped.
"""

from ....values import BOOL, FLOAT, INT
from ..read_only_properties import ROOT
from .animated_writes import COMPUTED, START, by_animation, with_constants
from .graph_editor import GraphEditor
from .graph_writer import Input

PLAYHEAD, LENGTH, CONSTANT = "playhead", "maxTime", "constant"
KEPT = ("endTime", "speed")


def skip_repeated_starts(editor: GraphEditor) -> bool:
    """Make a graph skip such starts, and say whether it has any."""
    starts, stops = (by_animation(editor, op) for op in (START, "animation/stopAt"))
    if not starts or COMPUTED in starts or COMPUTED in stops:
        return False
    ticked, is_needed = _reached_by_ticks(editor), False
    for reference, indices in starts.items():
        begins = {index: _source(editor, reference, index, "startTime") for index in indices}
        repeated = {each for each in indices if begins[each] == PLAYHEAD and each in ticked}
        if repeated and all(begins.values()) and reference not in stops:
            _guard(editor, reference, indices, repeated)
            is_needed = True
    return is_needed


def _source(editor: GraphEditor, reference: str, index: int, socket: str) -> str | None:
    """Say what a start node's time is: the playhead, the length or zero. None for any other."""
    given = editor.node(index)["values"][socket]
    if "node" not in given:
        return CONSTANT if given.get("value") == [0] else None
    source = editor.node(int(given["node"]))
    pointer = with_constants(source) if editor.op_of(source) == "pointer/get" else ""
    return {f"{reference}{ROOT}/{each}": each for each in (PLAYHEAD, LENGTH)}.get(pointer)


def _reached_by_ticks(editor: GraphEditor) -> set[int]:
    pending = [index for index, _ in editor.using("event/onTick")]
    found = set(pending)
    for index in pending:
        following = {int(each["node"]) for each in editor.node(index).get("flows", {}).values()}
        pending += following - found
        found |= following
    return found


def _guard(editor: GraphEditor, reference: str, indices: list[int], repeated: set[int]) -> None:
    """Note how each of an animation's start nodes starts it, and let the repeated ones ask."""
    given = {name: editor.variable(f"{reference} wanted {name}", FLOAT, 0.0) for name in KEPT}
    way: dict[int, Input] = {
        editor.variable(f"{reference} running {name}", FLOAT, 0.0): editor.get(variable)
        for name, variable in given.items()
    }
    # Only the `done` flow of the last node to start an animation runs.
    is_awaited = any("done" in editor.node(each).get("flows", ()) for each in indices)
    starter = [editor.variable(f"{reference} is awaited by", INT, 0)] if is_awaited else []
    for number, index in enumerate(indices, 1):
        node = editor.node(index)
        flows = dict(node.get("flows", {}))
        editor.before(index, editor.assign({v: node["values"][n] for n, v in given.items()}))
        node["values"] |= {name: editor.get(variable) for name, variable in given.items()}
        own = way | dict.fromkeys(starter, number if "done" in flows else 0)
        editor.after(node, "out", editor.assign(own))
        if index in repeated:
            is_same = editor.read(f"{reference}{ROOT}/isPlaying", BOOL)
            for variable, value in own.items():
                is_same = editor.math(
                    "and", is_same, editor.math("eq", editor.get(variable), value)
                )
            start = editor.step(dict(node))
            node.clear()
            node |= editor.new_node("flow/branch", {"condition": is_same})
            node["flows"] = {"false": start} | (
                {"true": dict(flows["out"])} if "out" in flows else {}
            )
