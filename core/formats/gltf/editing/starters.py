"""Small, complete behaviours, made of ordinary nodes. Each returns the nodes that it has added."""

from typing import Any

from ....graph import Link
from ....scene.model import VISIBLE
from ....values import BOOL, FLOAT, Value
from ..properties import FLAGS
from ..structure import ROOT
from . import edits, members
from .draft import Draft


class _Maker:
    def __init__(self, draft: Draft) -> None:
        self._draft, self._first = draft, len(draft.nodes)

    def node(self, op: str, config: dict[str, Any] | None = None, /, **inputs: Value) -> Link:
        """An input is a constant or a link. Returns a link to the node's value."""
        index = edits.add(self._draft, op, **(config or {}))
        for name, given in inputs.items():
            connect = edits.link_value if isinstance(given, Link) else edits.set_constant
            connect(self._draft, Link(index, name), given)
        return Link(index, "value")

    def run(self, *chain: Link) -> list[int]:
        for first, then in zip(chain, chain[1:], strict=False):  # noqa: RUF007
            edits.link_flow(self._draft, Link(first.node, "out"), Link(then.node, "in"))
        return list(range(self._first, len(self._draft.nodes)))

    def playing(self, animation: str, backwards: Link | None = None) -> Link:
        pointer = {"pointer": f"{animation}{ROOT}/maxTime", "type": FLOAT}
        length = self.node("pointer/get", pointer)
        start, end = 0.0, length
        if backwards:
            start = self.node("math/select", condition=backwards, a=length, b=0.0)  # type: ignore[assignment]
            end = self.node("math/select", condition=backwards, a=0.0, b=length)
        return self.node("animation/start", animation=animation, startTime=start, endTime=end)


def play_on_click(draft: Draft, node: int, animation: str) -> list[int]:
    make = _Maker(draft)
    return make.run(make.node("event/onSelect", {"nodeIndex": node}), make.playing(animation))


def play_back_and_forth(draft: Draft, node: int, animation: str) -> list[int]:
    make, flag = _Maker(draft), members.add_variable(draft, BOOL, "played")
    click = make.node("event/onSelect", {"nodeIndex": node})
    is_played = make.node("variable/get", {"variable": flag})
    flip = make.node(
        "variable/set", {"variables": flag}, **{str(flag): make.node("math/not", a=is_played)}
    )
    return make.run(click, make.playing(animation, is_played), flip)


def toggle_on_click(draft: Draft, node: int, target: int) -> list[int]:
    make = _Maker(draft)
    visible = {"pointer": f"/nodes/{target}/extensions/{FLAGS[VISIBLE]}/{VISIBLE}", "type": BOOL}
    click = make.node("event/onSelect", {"nodeIndex": node})
    opposite = make.node("math/not", a=make.node("pointer/get", visible))
    return make.run(click, make.node("pointer/set", visible, value=opposite))


def change_on_hover(draft: Draft, node: int, pointer: str, on: Value, off: Value) -> list[int]:
    make, added = _Maker(draft), []
    target = {"pointer": pointer, "type": draft.scene.stored[pointer].type}
    for op, value in (("event/onHoverIn", on), ("event/onHoverOut", off)):
        handler = make.node(op, {"nodeIndex": node})
        added = make.run(handler, make.node("pointer/set", target, value=value))
    return added
