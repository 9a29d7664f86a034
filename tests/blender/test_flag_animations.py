"""Files without a graph keep the animations of their node flags."""

import random

import bpy
import flowgraph_core as fg
import pytest
from support.authoring import activate, export, ops, pointer, reopen
from support.inside import bring_in, module, step
from support.scenes import named, quad, set_on_start

NAMES = module("exporting.flag_export").FLAGS
TIMES = [0.1 + 0.25 * each for each in range(8)]


def animate(b, name, node, flag, keys):
    """Add a channel to the animation of some name. `keys` has the flag's values by time."""
    target = f"/nodes/{node}/extensions/{NAMES[flag]}/{flag}"
    b.root["nodes"][node].setdefault("extensions", {}).setdefault(NAMES[flag], {})
    b.animation(target, list(keys), b.accessor(list(map(int, keys.values())), "B"), "STEP")
    new = b.root["animations"].pop() | {"name": name}
    if old := next((each for each in b.root["animations"] if each["name"] == name), None):
        old["channels"].append(new["channels"][0] | {"sampler": len(old["samplers"])})
        old["samplers"] += new["samplers"]
    else:
        b.root["animations"].append(new)


def blinking():
    """Parent slides and blinks in Show, and its Child comes later. Lock only has a flag."""
    b = named("Parent", "Child", "Other")
    b.root["nodes"][0]["children"] = [1]
    b.root["nodes"][1]["extensions"] = {NAMES["visible"]: {"visible": False}}
    b.animation("/nodes/0/translation", [0.0, 2.0], [(0.0, 0.0, 0.0), (4.0, 0.0, 0.0)])
    b.root["animations"][0]["name"] = "Show"
    animate(b, "Show", 0, "visible", {0.0: True, 0.5: False, 1.0: True})
    animate(b, "Show", 1, "visible", {0.0: False, 0.75: True})
    animate(b, "Lock", 2, "selectable", {0.0: True, 0.51: False})
    return b


def played(path, flags=NAMES):
    """By animation, node and flag, the values that hold at some times, with those of parents."""
    model = fg.load(path).scene
    names = module("storage.sources").gltf.open_document(path).json["animations"]
    found = {}
    for index, animation in enumerate(model.animations.values()):
        for time in TIMES:
            slots = list(model.initial)
            animation.apply(min(time, animation.max_time), slots)
            for node, flag in ((node, flag) for node in range(len(model.nodes)) for flag in flags):
                own = (model.flags[flag].get(each) for each in model.ancestry(node))
                is_on = all(slots[each] for each in own if each is not None)
                key = names[index]["name"], model.nodes[node].name, flag
                found.setdefault(key, []).append(is_on)
    return {key: values for key, values in found.items() if not all(values)}


@pytest.fixture
def source(tmp_path):
    def source(b):
        bring_in(path := b.save(tmp_path / "in.glb"))
        return played(path)

    return source


@pytest.fixture
def exported(glb):
    def exported(**options):
        bpy.ops.export_scene.gltf(filepath=str(glb), **options)
        return played(glb)

    return exported


def hidden_at(frame):
    bpy.context.scene.frame_set(frame)
    objects = list(bpy.context.scene.objects)
    assert [each.hide_render for each in objects] == [not each.visible_get() for each in objects]
    return {each.name for each in objects if each.hide_render}


def test_the_timeline_shows_the_first_animation_and_the_export_has_all(source, exported, glb):
    expected = source(blinking())
    reopen(glb.with_suffix(".blend"))
    shown = [{"Child"}, {"Parent", "Child"}, {"Parent", "Child"}, set()]
    assert [hidden_at(frame) for frame in (0, 12, 20, 24)] == shown
    assert exported(export_extras=True) == expected and len(expected) == 4
    assert b"flowgraph" not in glb.read_bytes()
    model = fg.load(glb).scene
    slots, slot = (
        list(model.initial),
        next(e.translation for e in model.nodes if e.name == "Parent"),
    )
    next(iter(model.animations.values())).apply(0.75, slots)
    assert slots[slot][0] == pytest.approx(1.5)
    assert bpy.data.objects["Other"]["flowgraph_is_selectable"]
    assert [hidden_at(frame) for frame in (0, 12, 20, 24)] == shown


def test_moved_keys_a_left_out_parent_and_a_graph_beside_them(source, exported):
    expected = source(blinking())
    bring_in(set_on_start(named("Mover"), {"/nodes/0/translation": (1.0, 0.0, 0.0)}))
    assert exported() == expected
    child = bpy.data.objects["Child"]
    key = "Show", "Child", "visible"
    assert exported(export_hierarchy_flatten_objs=True) == expected
    curves = module("bindings.fcurves").action_curves(child.animation_data)
    curves[0].keyframe_points[1].co.x = 36
    assert exported()[key] == [False] * 6 + [True] * 2


@pytest.mark.parametrize("mode", ["ACTIVE_ACTIONS", "NLA_TRACKS", "SCENE"])
def test_other_animation_modes(mode, source, exported):
    expected = source(blinking())
    bpy.context.scene.frame_end = 48
    found = exported(export_animation_mode=mode, export_anim_scene_split_object=False)
    name = {"ACTIVE_ACTIONS": "Animation", "NLA_TRACKS": "Show", "SCENE": "Scene"}[mode]
    assert found[name, "Child", "visible"] == expected["Show", "Child", "visible"]


@pytest.mark.parametrize("seed", range(3))
def test_random_flags_on_objects_joints_and_skins(seed, source, exported):
    chance, b = random.Random(seed), named("Sword")
    weights = {
        "JOINTS_0": b.accessor([(0, 0, 0, 0)] * 4, "B"),
        "WEIGHTS_0": b.accessor([(1.0, 0.0, 0.0, 0.0)] * 4),
    }
    b.root["nodes"] += [
        {"name": "Hand", "children": [0]},
        {"name": "Rig", "children": [1]},
        {"name": "Skin", "mesh": quad(b, **weights), "skin": b.add("skins", {"joints": [1]})},
        {"name": "Group", "children": [3]},
    ]
    targets = [(name, n, flag) for name in "AB" for n in range(5) for flag in NAMES]
    for target in chance.sample(targets, 14):
        times = sorted(chance.sample(range(9), 3))
        animate(b, *target, {each / 4: chance.random() < 0.5 for each in times})
    assert source(b) == exported()


def test_a_behaviour_can_play_such_an_action(source, tmp_path):
    animate(b := blinking(), "Show", 0, "hoverable", {0.0: True, 0.6: False})
    source(b)
    activate(bpy.data.objects["Parent"])
    ops.add_behaviour(kind="PLAY_ON_START")
    for steps, is_hidden in ((15, False), (30, True), (30, False)):
        step(steps)
        assert bpy.data.objects["Parent"].visible_get() != is_hidden
    ops.stop()
    for frames, is_on in ((15, True), (45, False)):
        player = export(tmp_path, frames)
        for flag in ("visible", "hoverable"):
            assert (
                player.get(pointer(player, "Parent", f"extensions/{NAMES[flag]}/{flag}")) is is_on
            )
