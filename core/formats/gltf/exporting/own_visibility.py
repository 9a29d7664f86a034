"""Keeps nodes' own visibility in variables, where Babylon.js gets it wrong.

There, a node's `visible` reads as false while an ancestor is hidden, and hiding an ancestor does
not reach the nodes that Babylon.js takes from below it. Those are hidden along with it, which by
the specification cannot be seen.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import reduce

from ....scene.model import VISIBLE
from ....values import BOOL, INT, REF
from ..document import Json, dig
from ..properties import FLAGS
from .detached_nodes import is_skinned
from .graph_editor import GraphEditor, redirect
from .graph_writer import setting
from .watched_nodes import VISIBILITY, WatchedNodes

FLAG_POINTER = re.compile(rf"/nodes/([^/]+)/{VISIBILITY}")


def keep_own_visibility(
    file: WatchedNodes, editor: GraphEditor, detached: Mapping[int, list[int]]
) -> bool:
    """Give a graph such variables, and say whether it needs any."""
    gets, sets = (_flag_nodes(editor, op) for op in ("pointer/get", "pointer/set"))
    animated = file.animated_with(VISIBILITY)
    lost = _lost_ancestors(file, detached, animated)
    read = {int(each) for each in gets.values() if each.isdecimal()} - animated
    kept = {n for n in read if n < len(file.nodes) and file.can_hide & set(file.path(n)[:-1])}
    kept.update(lost, *lost.values())
    if not kept:
        return False
    flags = _OwnFlags(editor, file, sorted(kept), lost)
    readers = editor.readers()
    for index, segment in gets.items():
        if value := flags.read(index, segment):
            redirect(readers.get((index, "value"), ()), value)
    for index, segment in sets.items():
        flags.follow(index, segment)
    return True


def _lost_ancestors(
    file: WatchedNodes, detached: Mapping[int, list[int]], animated: set[int]
) -> dict[int, list[int]]:
    """Return, by node, the ancestors that can be hidden without hiding it in Babylon.js."""
    found: dict[int, set[int]] = defaultdict(set)
    for ancestor, nodes in detached.items():
        for node in nodes:
            # The children of a skinned mesh inherit no visibility at all.
            is_cut_off = is_skinned(file.nodes[file.parents[node]])
            found[node].update(file.path(node)[:-1] if is_cut_off else [ancestor])
    hideable = file.can_hide - animated
    lost = {node: sorted(each & hideable) for node, each in found.items() if node not in animated}
    return {node: ancestors for node, ancestors in lost.items() if ancestors}


def _flag_nodes(editor: GraphEditor, op: str) -> dict[int, str]:
    """Return the graph's nodes that name a visibility, each with the index or parameter."""
    matches = ((i, FLAG_POINTER.fullmatch(str(setting(n, "pointer")))) for i, n in editor.using(op))
    return {index: match[1] for index, match in matches if match}


class _OwnFlags:
    """The variables of some of the file's nodes. `lost` has the ancestors that each one misses."""

    def __init__(
        self, editor: GraphEditor, file: WatchedNodes, nodes: list[int], lost: dict[int, list[int]]
    ) -> None:
        self._editor, self._lost = editor, list(lost)
        self._shared: dict[str, tuple[int, int, Json]] = {}
        self._variables = {
            each: editor.variable(
                f"/nodes/{each} is visible", BOOL, dig(file.nodes[each], VISIBILITY) is not False
            )
            for each in nodes
        }
        self._updates: list[Json] = []
        self._updates_for: dict[int, list[Json]] = defaultdict(list)
        for node, ancestors in lost.items():
            file.nodes[node].setdefault("extensions", {}).setdefault(FLAGS[VISIBLE], {})
            own = [editor.get(self._variables[each]) for each in (node, *ancestors)]
            value = reduce(lambda a, b: editor.math("and", a, b), own)
            self._updates.append(editor.write(f"/nodes/{node}/{VISIBILITY}", BOOL, value))
            for each in (node, *ancestors):
                self._updates_for[each].append(self._updates[-1])
        if lost:
            editor.handle("event/onStart", *self._updates)

    def read(self, index: int, segment: str) -> Json | None:
        """Return what stands for the value of a `pointer/get`, or None if it needs nothing."""
        editor = self._editor
        if segment.isdecimal():
            variable = self._variables.get(int(segment))
            return None if variable is None else editor.get(variable)
        value: Json = {"node": index, "socket": "value"}
        for node in self._lost:
            is_named = self._names(self._parameter(index, segment), segment, node)
            value = editor.select(is_named, editor.get(self._variables[node]), value)
        return value

    def follow(self, index: int, segment: str) -> None:
        """Let a `pointer/set` write the variables too, and update the nodes that depend on it."""
        editor, node = self._editor, self._editor.node(index)
        if not segment.isdecimal():
            target, given, then = self._computed(segment[0])
            values = {given: node["values"]["value"], target: self._parameter(index, segment)}
            node["values"][segment[1:-1]], updates = editor.get(target), [then]
        elif int(segment) in self._variables:
            given, updates = self._variables[int(segment)], self._updates_for[int(segment)]
            values = {given: node["values"]["value"]}
        else:
            return
        editor.before(index, editor.assign(values))
        node["values"]["value"] = editor.get(given)
        editor.after(node, "out", *updates)

    def _computed(self, bracket: str) -> tuple[int, int, Json]:
        """Return the variables for a computed node and its flag, and a step that takes them in."""
        editor = self._editor
        if bracket not in self._shared:
            target = editor.variable("node to show", INT if bracket == "[" else REF)
            given = editor.variable("visibility to set", BOOL)
            named, value = editor.get(target), editor.get(given)
            values = {
                variable: editor.select(self._names(named, bracket, n), value, editor.get(variable))
                for n, variable in self._variables.items()
            }
            step = editor.assign(values, editor.sequence(*self._updates))
            self._shared[bracket] = target, given, step
        return self._shared[bracket]

    def _parameter(self, index: int, segment: str) -> Json:
        return dict(self._editor.node(index)["values"][segment[1:-1]])

    def _names(self, given: Json, segment: str, node: int) -> Json:
        """Return a link to whether the value of a pointer's parameter names a node."""
        if segment.startswith("["):
            return self._editor.math("eq", given, node)
        return self._editor.add("ref/eq", {"a": given, "b": f"/nodes/{node}"})
