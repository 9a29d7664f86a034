"""Small, complete behaviours, made of ordinary nodes."""

from collections.abc import Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from ....graph import Link
from ....scene.model import VISIBLE
from ....values import BOOL, FLOAT, Value
from ..properties import FLAGS
from ..read_only_properties import ROOT
from . import edits, members
from .draft import Draft


class _Maker:
    def __init__(self, draft: Draft) -> None:
        self._draft = draft

    def node(self, op: str, config: dict[str, Any] | None = None, /, **inputs: Value) -> Link:
        """An input is a constant or a link. Returns a link to the node's value."""
        index = edits.add(self._draft, op, **(config or {}))
        for name, given in inputs.items():
            connect = edits.link_value if isinstance(given, Link) else edits.set_constant
            connect(self._draft, Link(index, name), given)
        return Link(index, "value")

    def run(self, *chain: Link) -> None:
        for first, then in pairwise(chain):
            edits.link_flow(self._draft, Link(first.node, "out"), Link(then.node, "in"))

    def playing(self, animation: str, backwards: Link | None = None) -> Link:
        pointer = {"pointer": f"{animation}{ROOT}/maxTime", "type": FLOAT}
        length = self.node("pointer/get", pointer)
        start, end = 0.0, length
        if backwards:
            start = self.node("math/select", condition=backwards, a=length, b=0.0)  # type: ignore[assignment]
            end = self.node("math/select", condition=backwards, a=0.0, b=length)
        return self.node("animation/start", animation=animation, startTime=start, endTime=end)


def play_on_click(draft: Draft, node: int, animation: str) -> None:
    make = _Maker(draft)
    make.run(make.node("event/onSelect", {"nodeIndex": node}), make.playing(animation))


def play_back_and_forth(draft: Draft, node: int, animation: str) -> None:
    make, flag = _Maker(draft), members.add_variable(draft, BOOL, "played")
    click = make.node("event/onSelect", {"nodeIndex": node})
    is_played = make.node("variable/get", {"variable": flag})
    flip = make.node(
        "variable/set", {"variables": flag}, **{str(flag): make.node("math/not", a=is_played)}
    )
    make.run(click, make.playing(animation, is_played), flip)


def toggle_on_click(draft: Draft, node: int, target: int) -> None:
    make = _Maker(draft)
    visible = {"pointer": f"/nodes/{target}/extensions/{FLAGS[VISIBLE]}/{VISIBLE}", "type": BOOL}
    click = make.node("event/onSelect", {"nodeIndex": node})
    opposite = make.node("math/not", a=make.node("pointer/get", visible))
    make.run(click, make.node("pointer/set", visible, value=opposite))


class Change(NamedTuple):
    on: Value
    off: Value
    starts_off: bool = False
    """Whether the scene has it on, so that it must be turned off at the start."""


def change_on_hover(draft: Draft, node: int, changes: Mapping[str, Change]) -> None:
    make, own = _Maker(draft), {"nodeIndex": node}
    for op, config, values in (
        ("event/onHoverIn", own, {pointer: each.on for pointer, each in changes.items()}),
        ("event/onHoverOut", own, {pointer: each.off for pointer, each in changes.items()}),
        ("event/onStart", {}, {p: each.off for p, each in changes.items() if each.starts_off}),
    ):
        if values:
            chain = [make.node(op, config)]
            for pointer, value in values.items():
                target = {"pointer": pointer, "type": draft.scene.stored[pointer].type}
                chain.append(make.node("pointer/set", target, value=value))
            make.run(*chain)
