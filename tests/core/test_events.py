"""The frame schedule, custom events, and select and hover."""

import flowgraph_core as fg
import pytest
from flowgraph_core import Builder, Typed
from flowgraph_core.formats.gltf.builder import LINEAR
from support.graphs import logged, on_event, on_start, play, tick


@pytest.fixture
def b():
    """Root > Arm > (Hand, Glove), and Other."""
    names = ["Root", "Arm", "Hand", "Glove", "Other"]
    nodes = [{"name": name} for name in names]
    nodes[0]["children"], nodes[1]["children"] = [1], [2, 3]
    return Builder(nodes=nodes)


def test_frame_zero_is_all_starts_then_the_first_tick(b):
    for _ in range(2):
        on_tick = b.node("event/onTick")
        on_tick.to(b.log("{t} {dt}", t=on_tick["timeSinceStart"], dt=on_tick["timeSinceLastTick"]))
    on_start(b, b.log("first"))
    on_start(b, b.log("second"))
    player = play(b)
    player.tick(0.25)
    player.tick(0.5)
    ticks = [line for line in ("0 NaN", "0.25 0.25", "0.75 0.5") for _ in range(2)]
    assert logged(player) == ["first", "second", *ticks]


def test_the_order_of_a_frame(b):
    event, clip = b.event(None), b.animation("/nodes/0/scale", [0.0], [(1.0, 1.0, 1.0)])
    b.node("event/onTick").to(b.log("tick"))
    b.node("event/receive", {"event": event}).to(b.log("event"))
    b.node("event/onSelect", {"nodeIndex": 0}).to(b.log("input"))
    move = b.pointer(
        "interpolate", "/nodes/1/scale", "float3", value=(2.0,) * 3, duration=0.0, **LINEAR
    )
    start = b.node("animation/start", animation=clip, startTime=0.0, endTime=0.0, speed=1.0)
    delay = b.node("flow/setDelay", duration=0.0).to(done=b.log("delay"))
    move.to(done=b.log("interpolation"))
    on_start(
        b, delay, b.node("event/send", {"event": event}), move, start.to(done=b.log("animation"))
    )
    player = play(b)
    player.select(0)
    expected = ["tick", "input", "animation", "interpolation", "event", "tick", "delay"]
    assert logged(tick(player)) == expected


def test_time_does_not_drift(b):
    b.node("event/onTick")
    assert play(b, 36_000).time == 600


def test_handlers_of_one_occurrence_share_a_reference_that_resolves(b):
    first, second, on_tick = (
        b.node("event/onStart"),
        b.node("event/onStart"),
        b.node("event/onTick"),
    )
    pointer = "/extensions/KHR_interactivity/events/{e}"
    facts = [
        b.node("ref/eq", a=first["event"], b=second["event"]),
        b.node("ref/eq", a=first["event"], b=on_tick["event"]),
        b.pointer("get", pointer, "ref", e=first["event"])["isValid"],
        b.pointer("get", pointer, "ref", e=Typed("ref"))["isValid"],
        b.pointer("get", pointer, "ref", e="/nodes/0")["isValid"],
    ]
    on_tick.to(b.log("{a} {b} {c} {d} {e}", **dict(zip("abcde", facts, strict=True))))
    assert logged(play(b)) == ["true false true false false"]


def test_an_external_event_resets_the_values_that_it_omits(b):
    receive = b.node("event/receive", {"event": b.event("go", x=1.5, n=Typed("int"))})
    show = b.log("{x} {n}", x=receive["x"], n=receive["n"])
    receive.to(show)
    on_start(b, show)
    player = play(b)
    player.send("go", {"x": 2})
    player.send("go", {"n": 3})
    assert logged(player) == ["1.5 0", "2 0", "1.5 3"]


def test_only_events_with_an_id_reach_the_outbox(b):
    public, private = b.event("public", x=0.0), b.event(None)
    send = b.node("event/send", {"event": public}, x=2.0)
    on_start(b, send, b.node("event/send", {"event": private}))
    assert play(b).outbox.drain() == [fg.SentEvent(0, send.index, "public", {"x": 2.0})]


@pytest.mark.parametrize(("immediate", "expected"), [(True, ["out"]), (False, ["out", "second"])])
def test_only_an_immediate_stop_suppresses_the_next_receiver(b, immediate, expected):
    first = on_event(b, "go")
    first.to(
        b.node("event/stopPropagation", stopImmediate=immediate, event=first["event"]), b.log("out")
    )
    b.node("event/receive", {"event": 0}).to(b.log("second"))
    player = play(b)
    player.send("go")
    player.send("go")
    assert logged(player) == expected * 2


@pytest.mark.parametrize(
    ("immediate", "expected"),
    [(None, ["1a", "1b", "0a", "0b"]), (False, ["1a", "1b"]), (True, ["1a"])],
)
def test_select_bubbles_until_it_is_stopped(b, immediate, expected):
    for node, suffix in [(0, "a"), (1, "a"), (0, "b"), (1, "b"), (4, "a")]:
        handler = b.node("event/onSelect", {"nodeIndex": node})
        handler.to(line := b.log(f"{node}{suffix}"))
        if immediate is not None:
            line.to(
                b.node("event/stopPropagation", stopImmediate=immediate, event=handler["event"])
            )
    player = play(b)
    player.select("Hand")
    assert logged(player) == expected


def test_the_outputs_of_select(b):
    handler = b.node("event/onSelect", {"nodeIndex": 0})
    names = ("selectedNode", "controllerIndex", "selectionPoint", "selectionRayOrigin")
    handler.to(
        show := b.log(" ".join(f"{{{name}}}" for name in names), **{n: handler[n] for n in names})
    )
    on_start(b, show)
    player = play(b)
    player.select(2, point=(1, 2, 3), origin=(0, 0, 5), controller=1)
    player.select(3)
    unknown = "(NaN, NaN, NaN) (NaN, NaN, NaN)"
    assert logged(player) == [
        f"null -1 {unknown}",
        "/nodes/2 1 (1, 2, 3) (0, 0, 5)",
        f"/nodes/3 0 {unknown}",
    ]


def test_an_unselectable_ancestor_disables_a_node_but_invisibility_does_not(b):
    flags = {
        "KHR_node_selectability": {"selectable": False},
        "KHR_node_visibility": {"visible": False},
    }
    b.root["nodes"][1]["extensions"] = flags
    b.root["nodes"][2]["extensions"] = {"KHR_node_selectability": {"selectable": True}}
    b.node("event/onSelect", {"nodeIndex": 0}).to(b.log("hit"))
    player = play(b)
    player.select("Hand")
    assert logged(player) == []
    player.set("/nodes/1/extensions/KHR_node_selectability/selectable", True)
    player.select("Hand")
    assert logged(player) == ["hit"]


@pytest.fixture
def hovering(b):
    for node in range(5):
        for kind in ("In", "Out"):
            handler = b.node(f"event/onHover{kind}", {"nodeIndex": node})
            handler.to(b.log(f"{kind}{node}:{{n}}", n=handler["hoveredNode"]))
    return play(b)


def test_hover_fires_only_on_entering_or_leaving_a_subtree(hovering):
    def move(node, controller=0):
        hovering.hover(node, controller)
        return " ".join(logged(hovering)).replace("/nodes/", "")

    assert move("Hand") == "In2:2 In1:2 In0:2"
    assert move("Hand") == ""
    assert move("Glove") == "Out2:2 In3:3"
    assert move("Root") == "Out3:3 Out1:3"
    assert move("Root", controller=1) == "In0:0"
    assert move("Other") == "Out0:0 In4:4"
    assert move(None) == "Out4:4"


def test_toggling_hoverable_under_a_resting_pointer_leaves_and_enters(hovering):
    hovering.hover("Other")
    for value in (False, True):
        hovering.set("/nodes/4/extensions/KHR_node_hoverability/hoverable", value)
        tick(hovering)
    assert [line[:2] for line in logged(hovering)] == ["In", "Ou", "In"]


@pytest.mark.parametrize("config", [None, {"nodeIndex": -1}, {"nodeIndex": 99}, {"nodeIndex": 0.5}])
def test_a_handler_without_a_usable_node_never_fires(b, config):
    b.node("event/onSelect", config).to(b.log("hit"))
    player = play(b)
    player.select(0)
    assert logged(player) == []
