"""Babylon.js plays what the artist's nodes compile to, and ends where Flowgraph does."""

import json
import shutil
from math import pi

import babylon
import flowgraph_core as fg
import pytest
from flowgraph_core.authoring.model import EventDeclaration, Socket
from flowgraph_core.authoring.scene_index import NodeAxes
from flowgraph_core.authoring.terms import from_euler
from support.behaviours import SmallScene, TreeWriter
from support.graphs import tick
from support.scenes import quad

pytestmark = pytest.mark.skipif(not shutil.which("node"), reason="needs Node.js")
FRAMES = 60


def moves(t, click, goal):
    last = t.add("moveTo", {"to": "OBJECT"}, after=click, target=goal, duration=0.2)
    last = t.add("moveBy", {"space": "LOCAL"}, after=[last, "done"], offset=(1, 2, 3), duration=0.1)
    last = t.add("rotate", after=[last, "done"], rotation=(0.1, 0.2, 0.3))
    t.add("setScale", after=last, scale=(1, 2, 3), duration=0.1)


def long_turn(t, click, goal):
    t.add("rotate", after=click, rotation=(0.5, 0, 4), duration=0.3)


def copies(t, click, goal):
    got = t.add("getTransform", {"space": "WORLD"}, object=goal)
    last = t.add("setLocation", after=click, object=[click, "object"], location=[got, "location"])
    last = t.add("setRotation", after=last, rotation=[got, "rotation"])
    t.add("setScale", after=last, scale=[got, "rotation"])


def loop(t, click, goal):
    count = t.add("counter", after=click, goal=3)
    wait = t.add("wait", after=t.add("moveBy", after=count, offset=(1, 0, 0)), duration=0.1)
    more = t.add("compare", {"operation": "LESS_THAN"}, a=[count, "count"], b=3)
    t.link(t.add("branch", after=[wait, "done"], condition=[more, "value"]), "true", count, "in")


def events(t, click, goal):
    t.fields["events"] = [EventDeclaration("Event", [Socket("to", "To", "float3")])]
    t.add("sendEvent", {"to": "OBJECT"}, after=click, object=[click, "object"], to=(1, 2, 3))
    received = t.add("onEvent")
    t.add("moveBy", after=[t.add("cycle", after=received), "0"], offset=[received, "to"])


def action(t, click, goal):
    play = t.add("playAction", after=click, speed=4)
    back = t.add("playAction", {"direction": "BACKWARDS"}, after=[play, "done"], speed=4)
    t.add("setScale", after=[back, "done"], scale=(2, 2, 2))


def colours(t, click, goal):
    last = t.add("setColour", {"property": "EMISSION"}, after=click, duration=0.1)
    last = t.add("setColour", after=[last, "done"])
    t.add("resetColour", after=last, duration=0.1)


def instant_colours(t, click, goal):
    for kind, seconds in (
        ("setColour", 0),
        ("resetColour", 0),
        ("setColour", 0),
        ("resetColour", 0.1),
    ):
        for colour in ("EMISSION", "BASE_COLOUR"):
            click = t.add(kind, {"property": colour}, after=click, duration=seconds)


def there_and_back(t, click, goal):
    kept = {"variable": "Home", "type": "float3"}
    last = t.add("setVariable", kept, after=click, value=[t.add("getTransform"), "location"])
    last = t.add("setLocation", after=last, location=(1, 2, 3))
    t.add("moveTo", after=last, location=[t.add("getVariable", kept), "value"], duration=0.1)


def endless(t, click, goal):
    t.add("playAction", {"loop": True}, after=click, speed=3)
    last = t.add("stopAction", after=[t.add("wait", after=click, duration=0.5), "done"])
    moved = t.add("separateXYZ", vector=[t.add("getTransform"), "location"])
    is_midway = t.add("compare", {"operation": "EQUAL"}, a=[moved, "x"], b=0.5, c=0.2)
    t.add("setLocation", after=last, location=[is_midway, "value"])


def _for_a_while(t):
    """Return a flow that runs in every frame of the first half second."""
    frame = t.add("everyFrame")
    is_early = t.add("compare", {"operation": "LESS_THAN"}, a=[frame, "time"], b=0.49)
    return [t.add("branch", after=frame, condition=[is_early, "value"]), "true"]


def follows(t, click, goal):
    last = t.add("moveTo", {"to": "OBJECT"}, after=t.add("everyFrame"), target=goal, duration=0.1)
    last = t.add("setScale", after=last, scale=(2, 3, 4), duration=0.1)
    t.add("setColour", after=last, duration=0.1)


def follows_an_event(t, click, goal):
    t.add("sendEvent", {"to": "OBJECT"}, after=t.add("everyFrame"))
    t.add("moveTo", after=t.add("onEvent"), location=(1, 2, 3), duration=0.1)


def follows_and_arrives(t, click, goal):
    last = t.add("moveTo", after=_for_a_while(t), location=(1, 2, 3), duration=0.3)
    t.add("moveBy", after=[last, "done"], offset=(1, 0, 0))


def keeps_turning(t, click, goal):
    t.add("rotate", after=_for_a_while(t), rotation=(0, 0, 4), duration=0.3)


def spin(t, click, goal):
    t.add("spin", speed=0.01)


def chosen(t, click, goal):
    """Each owner turns an object that is known only in play, and may have other axes."""
    never = [t.add("getVariable", {"variable": "Never", "type": "bool"}), "value"]
    given = [t.add("switch", {"type": "object"}, condition=never, true=goal), "value"]
    last = t.add("moveTo", {"to": "OBJECT"}, after=click, object=given, target=goal, duration=0)
    last = t.add("rotate", after=last, object=given, rotation=(0.1, 0.2, 0.3))
    last = t.add("moveBy", {"space": "LOCAL"}, after=last, object=given, offset=(1, 2, 3))
    t.add("setScale", after=last, object=given, scale=(1, 2, 3), duration=0.1)


CASES = [
    chosen,
    moves,
    long_turn,
    copies,
    loop,
    events,
    action,
    colours,
    instant_colours,
    there_and_back,
    endless,
    follows,
    follows_an_event,
    follows_and_arrives,
    keeps_turning,
    spin,
]
PROBES = [
    f"/nodes/{node}/{path}" for node in (2, 3) for path in ("translation", "rotation", "scale")
]
COLOURS = ["/materials/1/emissiveFactor", "/materials/1/pbrMetallicRoughness/baseColorFactor"]


def written(case, path):
    """Write a file in which two objects have a behaviour, and return its player."""
    scene, t = SmallScene(), TreeWriter()
    goal = scene.object("Goal", translation=[1, 2, 3], rotation=[*from_euler((1, 0.5, 0.2))])
    parent = scene.object("Parent", translation=[0, 5, 0], rotation=[*from_euler((0, 1, 0))])
    owners = [scene.object(name, parent) for name in "AB"]
    if case is chosen:
        scene.node_axes[owners[0].id] = NodeAxes(before=from_euler((pi / 2, 0, 0)))
    for each in owners:
        scene.action(each)
        scene.root["nodes"][each.id]["mesh"] = quad(scene.builder)
        (scene.root["meshes"][-1]["primitives"][0]["material"],) = scene.own_materials(each, ())
    case(t, t.add("onClick"), goal)
    use = t.use()
    path.write_text(json.dumps(scene.file(scene.compile(*(use._replace(owner=o) for o in owners)))))
    return fg.Player(fg.load(path))


def test_babylon_agrees(tmp_path):
    paths = [tmp_path / f"{case.__name__}.gltf" for case in CASES]
    players, probes = [*map(written, CASES, paths)], [*PROBES, *COLOURS]
    clicks = [(1, "select", 2), (1, "select", 3)]
    results = babylon.play(paths, FRAMES, inputs=clicks, probes={FRAMES: probes})
    differences = []
    for path, player, result in zip(paths, players, results, strict=True):
        assert "error" not in result, path.stem
        player.select(2)
        player.select(3)
        for _ in range(FRAMES):
            player.tick()
        for pointer, theirs in zip(probes, result["values"][str(FRAMES)], strict=True):
            ours = player.get(pointer)
            forms = [ours, [-x for x in ours]] if pointer.endswith("rotation") else [ours]
            if not any(theirs == pytest.approx(each, abs=1e-3) for each in forms):
                differences.append((path.stem, pointer, ours, theirs))
    assert differences == []


def test_a_node_that_runs_in_every_frame_covers_the_frames_share_of_the_way():
    scene, t = SmallScene(), TreeWriter()
    t.add("moveTo", after=t.add("everyFrame"), location=(1, 0, 0), duration=0.5)
    t.add("setLocation", after=t.add("onClick"), location=(-1, 0, 0))
    player = scene.play(t.use()._replace(owner=scene.object("A")))
    tick(player, 5).select(0)
    assert tick(player, 30).get("/nodes/0/translation")[0] == pytest.approx(1 - 2 * (29 / 30) ** 30)


def test_a_node_that_has_followed_eases_the_rest_of_the_way_and_is_done_once():
    scene, t = SmallScene(), TreeWriter()
    follows_and_arrives(t, None, None)
    player = tick(scene.play(t.use()._replace(owner=scene.object("A"))), 90)
    assert player.get("/nodes/0/translation") == pytest.approx((2, 3, -2))
