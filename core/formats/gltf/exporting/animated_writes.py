"""Keeps an animation playing in Babylon.js when a node writes to one of its properties.

There, `pointer/interpolate` stops every playing animation that has a channel for the property, and
`pointer/set` also deletes it for good. So each such write is put between stopping the animation and
starting it again where it was, which by the specification changes nothing.
"""

import re
from collections import defaultdict
from itertools import chain

from ....values import BOOL, FLOAT, INT
from ..document import Json, dig
from ..read_only_properties import ROOT, value_at
from .graph_editor import GraphEditor, are_marked, mark, redirect
from .graph_writer import Input, setting
from .ordering import POINTER

PARAMETER = re.compile(r"\{[^/]+\}|\[[^/]+\]")
START, COMPUTED = "animation/start", "computed"
TIMING = ("startTime", "endTime", "speed")
MARK = "flowgraphPaused"
"""The key in the extras of a write or a start that an earlier export has dealt with."""


def keep_animations_playing(root: Json, editor: GraphEditor) -> bool:
    """Pause a graph's animations around the writes to what they animate. Says whether any are."""
    starts, animating = by_animation(editor, START), animations_by_pointer(root, editor)
    writes = defaultdict(list)
    for index, node in editor.using("pointer/set", "pointer/interpolate"):
        writes[with_constants(node)].append(index)
    affected = {each: found for each in writes if (found := _animations_at(each, animating))}
    concerned = {
        pointer: [*map(editor.node, chain(writes[pointer], *map(starts.__getitem__, references)))]
        for pointer, references in affected.items()
    }
    new = (affected[pointer] for pointer, nodes in concerned.items() if not are_marked(nodes, MARK))
    if not (paused := dict.fromkeys(chain(*new))):
        return False
    _mend_playheads(editor, list(paused))
    playbacks = {each: _PausedPlayback(editor, each, starts[each]) for each in paused}
    for pointer, animations in affected.items():
        references = [each for each in animations if each in paused]
        mark(concerned[pointer], MARK)
        pause = editor.sequence(*(playbacks[each].pause for each in references))
        resume = editor.sequence(*(playbacks[each].resume for each in references))
        for index in writes[pointer]:
            editor.before(index, pause)
            for socket in ("out", "err"):
                editor.after(editor.node(index), socket, resume)
    return True


def animations_by_pointer(root: Json, editor: GraphEditor) -> dict[str, list[str]]:
    """Return the animations that a graph starts and that can be paused, by what they animate."""
    starts, stops = (by_animation(editor, op) for op in (START, "animation/stopAt"))
    # What `animation/stopAt` or a computed reference has begun cannot be started again.
    if COMPUTED in starts or COMPUTED in stops:
        return {}
    found = defaultdict(list)
    for reference in (each for each in starts if each not in stops):
        for target in (each["target"] for each in value_at(root, f"{reference}/channels") or ()):
            pointer = dig(target, f"{POINTER}/pointer")
            found[pointer or f"/nodes/{target.get('node')}/{target['path']}"].append(reference)
    return dict(found)


def template_pattern(pointer: str) -> re.Pattern[str] | None:
    """Return a pattern for the pointers that a template may give, or None for a literal one."""
    parts = PARAMETER.split(pointer)
    return re.compile(r"\d+".join(map(re.escape, parts))) if len(parts) > 1 else None


def with_constants(node: Json) -> str:
    """Return a node's pointer template, with the parameters that are constant filled in."""

    def filled(parameter: re.Match[str]) -> str:
        given = node["values"].get(parameter[0][1:-1], {}).get("value")
        index = str(given[0]).rpartition("/")[2].removesuffix(".0") if given else ""
        return index if index.isdecimal() else parameter[0]

    return PARAMETER.sub(filled, str(setting(node, "pointer")))


def by_animation(editor: GraphEditor, op: str) -> dict[str, list[int]]:
    """Return the nodes of an operation by their animation, or COMPUTED."""
    found = defaultdict(list)
    for index, node in editor.using(op):
        given = node["values"]["animation"]
        found[COMPUTED if "node" in given else given.get("value", [""])[0]].append(index)
    return dict(found)


def _animations_at(pointer: str, animating: dict[str, list[str]]) -> list[str]:
    """Return the animations of the properties that a pointer template may name."""
    if (pattern := template_pattern(pointer)) is None:
        return animating.get(pointer, [])
    found = (references for each, references in animating.items() if pattern.fullmatch(each))
    return list(dict.fromkeys(each for references in found for each in references))


def _mend_playheads(editor: GraphEditor, references: list[str]) -> None:
    """Compute a playhead from the virtual one where it is 0, as in Babylon.js after any start."""
    math, readers = editor.math, editor.readers()
    owners = {f"{each}{ROOT}/playhead": f"{each}{ROOT}" for each in references}
    for index, node in editor.using("pointer/get"):
        if owner := owners.get(str(setting(node, "pointer"))):
            given = {"node": index, "socket": "value"}
            time, length = (
                editor.read(f"{owner}/{each}", FLOAT) for each in ("virtualPlayhead", "maxTime")
            )
            rounds = editor.select(
                math("gt", time, 0.0),
                math("ceil", math("div", math("sub", time, length), length)),
                math("floor", math("div", time, length)),
            )
            wrapped = math("sub", time, math("mul", rounds, length))
            is_lost = math("and", math("eq", given, 0.0), math("gt", length, 0.0))
            redirect(readers.get((index, "value"), ()), editor.select(is_lost, wrapped, given))


class _PausedPlayback:
    """Remembers how an animation was started, and has the steps that `pause` and `resume` it."""

    def __init__(self, editor: GraphEditor, reference: str, starts: list[int]) -> None:
        self._editor, self._reference = editor, reference
        self._playhead = editor.read(f"{reference}{ROOT}/virtualPlayhead", FLOAT)
        self._given = [self._variable(f"given {name}", FLOAT, 0.0) for name in TIMING]
        self._timing = [self._variable(name, FLOAT, 0.0) for name in TIMING]
        self._seen = self._variable("last playhead", FLOAT, 0.0)
        self._has_moved = self._variable("has moved", BOOL, True)
        self._starter = self._variable("started by", INT, 0)
        self._is_paused = self._variable("is paused", BOOL, False)
        for number, index in enumerate(starts, 1):
            self._remember(index, number)
        # A playhead need not move before the next frame. Once it has, it may come by there again.
        is_still = editor.math("eq", self._playhead, editor.get(self._seen))
        note = editor.branch(is_still, None, editor.assign({self._has_moved: True}))
        editor.handle("event/onTick", editor.branch(editor.get(self._has_moved), None, note))
        self.pause = self._pause(editor.select(editor.get(self._has_moved), False, is_still))
        inputs = dict(zip(TIMING, map(editor.get, self._timing), strict=True))
        start = editor.new_node("animation/start", {"animation": reference, **inputs})
        mark([start], MARK)
        self.resume = editor.branch(
            editor.get(self._is_paused), editor.step(start, done=self._done(starts))
        )

    def _variable(self, name: str, type_: str, initial: bool | int | float) -> int:
        return self._editor.variable(f"{self._reference} {name}", type_, initial)

    def _remember(self, index: int, number: int) -> None:
        """Keep the inputs of a start node, if it accepts them."""
        editor, node = self._editor, self._editor.originals[index]
        inputs = dict(zip(self._given, TIMING, strict=True))
        editor.before(index, editor.assign({v: node["values"][n] for v, n in inputs.items()}))
        node["values"] |= {name: editor.get(variable) for variable, name in inputs.items()}
        kept = dict(zip(self._timing, map(editor.get, self._given), strict=True))
        step = editor.assign({**kept, **self._just_started(), self._starter: number})
        editor.after(node, "out", step)

    def _just_started(self) -> dict[int, Input]:
        return {self._seen: self._playhead, self._has_moved: False}

    def _pause(self, is_stale: Json) -> Json:
        editor, playhead = self._editor, self._playhead
        start, end = map(editor.get, self._timing[:2])
        # In Babylon.js a playhead passes the end.
        position = editor.select(is_stale, start, editor.math("clamp", playhead, start, end))
        stop = editor.step(editor.new_node("animation/stop", {"animation": self._reference}))
        keep = self._just_started()
        keep |= {self._timing[0]: position, self._is_paused: True}
        is_playing = editor.read(f"{self._reference}{ROOT}/isPlaying", BOOL)
        return editor.branch(
            is_playing, editor.assign(keep, stop), editor.assign({self._is_paused: False})
        )

    def _done(self, starts: list[int]) -> Json | None:
        """Return the step for the end of a resumed playback, if any start node waits for that.

        The start node's `done` may lead to the write, so it runs from the same frame's tick.
        """
        editor = self._editor
        flows = (editor.originals[each].get("flows", {}).get("done") for each in starts)
        waiting = {number: flow for number, flow in enumerate(flows, 1) if flow}
        if not waiting:
            return None
        ended = self._variable("ended for", INT, 0)
        tests = [
            editor.branch(editor.math("eq", editor.get(ended), n), editor.assign({ended: 0}, flow))
            for n, flow in waiting.items()
        ]
        editor.handle("event/onTick", *tests)
        return editor.assign({ended: editor.get(self._starter)})
