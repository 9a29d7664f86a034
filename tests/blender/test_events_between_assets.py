"""Assets that play together hear each other's events."""

import random

import pytest
from flowgraph_core import Typed
from support import scenes
from support.inside import bring_in, follow, step


@pytest.mark.parametrize("on_timeline", [False, True])
def test_assets_exchange_events_except_those_with_an_underscore(on_timeline):
    speaker, listener = scenes.named("A"), scenes.named("B")
    tick = speaker.node("event/onTick")
    sends = [
        speaker.node("event/send", {"event": speaker.event(id_, t=0.0)}, t=tick["timeSinceStart"])
        for id_ in ("time", "_own", "other")
    ]
    tick.to(*sends)
    for id_ in ("time", "_own"):
        receive = listener.node("event/receive", {"event": listener.event(id_, t=0.0, extra=1)})
        receive.to(listener.set(listener.variable(id_, -1.0), receive["t"]))
    assets = bring_in(speaker), bring_in(listener)
    if on_timeline:
        scene = follow()
        for frame in [*random.Random(0).sample(range(90), 8), 31]:
            scene.frame_set(frame)
    else:
        step(32)
    assert list(assets[1].player.variables) == [0.5, -1]


def test_a_reference_keeps_its_identity_in_another_asset():
    owner, echo = scenes.named("A"), scenes.named("B")
    events = [
        [{"event": b.event(id_, ref=Typed("ref"))} for id_ in ("out", "back")]
        for b in (owner, echo)
    ]
    owner.node("event/onStart").to(owner.node("event/send", events[0][0], ref="/nodes/0"))
    for b, heard in ((owner, events[0][1]), (echo, events[1][0])):
        receive = b.node("event/receive", heard)
        is_mine = b.node("ref/eq", a=receive["ref"], b="/nodes/0")
        receive.to(note := b.set(b.variable("is mine", b is echo), is_mine))
    note.to(echo.node("event/send", events[1][1], ref=receive["ref"]))
    assets = bring_in(owner), bring_in(echo)
    step(5)
    assert [asset.player.variables["is mine"] for asset in assets] == [True, False]
