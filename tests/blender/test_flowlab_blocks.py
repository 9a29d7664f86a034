"""Flowlab's looks, Actions, sounds and clock in Blender, and the choices in the editor."""

import json
import time
import wave

import bpy
import pytest
from pytest import approx
from support import inside
from support.authoring import activate, cube, key, ops, reopen
from support.debugging import look
from support.inside import module, step

KINDS = {
    "Once": ("triggers.Once", 0, 1),
    "Timer": ("triggers.Timer", 3, 2),
    "Number": ("logic.Value", 3, 1),
    "Global": ("logic.Global", 3, 1),
    "Sound": ("components.SoundEffect2", 4, 5),
    "Colors": ("x.Colors", 3, 3),
    "Alpha": ("x.Alpha", 1, 1),
    "Blending": ("x.Blending", 1, 1),
    "Spawn": ("x.Spawn", 3, 1),
    "Animation": ("x.Animation", 3, 3),
    "Clock": ("x.Clock", 2, 4),
    "Mystery": ("x.Mystery", 3, 1),
}
SOON = ("Timer", 0, 0, {"delay": 1, "v": 3})
ONCE = ("Once", 0, 0, {})
COUNT = ("Global", 2, 0, {"tag": "count", "v": 2})


def paste(tmp_path, objects, *chains):
    """Each step of a chain is a behaviour, the input and output that it uses, and its settings."""
    nodes, links = [], []
    for chain in chains:
        for place, (name, input_, _, settings) in enumerate(chain):
            type_, inputs, outputs = KINDS[name]
            ports, index = {"inputCount": inputs, "outputCount": outputs}, len(nodes)
            own = {"id": str(index), "behaviorType": f"logic.{type_}", "x": 200 * index, "y": 0}
            nodes.append(own | ports | settings)
            if place:
                links.append([f"{index - 1}o{chain[place - 1][2]}", f"{index}i{input_}"])
    payload = {"data": {"behavior": {"v": "3", "nodes": nodes, "links": links}}}
    activate(*objects)
    (tmp_path / "p.json").write_text(json.dumps(payload))
    assert ops.open_flowlab(filepath=str(tmp_path / "p.json")) == {"FINISHED"}
    return payload


def sending(value, name, port=0):
    return [SOON, ("Number", 1, 0, {"startVal": value}), (name, port, 0, {})]


def select(index):
    ops.open_editor()
    tree = look()
    tree.nodes.active = tree.nodes[str(index)]
    return bpy.context.scene.flowgraph_choice


def rendered(path):
    """The colour in the middle of each of three columns, at x = -4, 0 and 4, in a grey world."""
    scene = bpy.context.scene
    scene.render.filepath = str(path / "r.exr")
    bpy.ops.render.render(write_still=True)
    image = bpy.data.images.load(scene.render.filepath)
    pixels = [image.pixels[4 * (12 * 2 + x) :][:3] for x in (2, 6, 10)]
    bpy.data.images.remove(image)
    return [part for each in pixels for part in each]


def unlit(colour):
    material = bpy.data.materials.new("Unlit")
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    tree = material.node_tree
    emission = tree.nodes.new("ShaderNodeEmission")
    emission.inputs[0].default_value = (*colour, 1)
    tree.links.new(emission.outputs[0], tree.nodes["Material Output"].inputs[0])
    return material


@pytest.fixture
def studio():
    scene = bpy.context.scene
    bpy.ops.object.camera_add(location=(0, -9, 0), rotation=(1.5708, 0, 0))
    scene.camera, scene.world = bpy.context.object, bpy.data.worlds.new("World")
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 12
    if bpy.app.version < (5, 0):
        scene.world.use_nodes = True
    scene.world.node_tree.nodes["Background"].inputs[0].default_value = (0.5, 0.5, 0.5, 1)
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 16, False
    scene.render.resolution_x, scene.render.resolution_y, scene.cycles.filter_width = 12, 4, 0.01
    scene.render.image_settings.file_format = "OPEN_EXR"
    return scene


def test_a_tint_shows_on_its_own_objects_and_spawns_on_the_timeline_and_in_a_bake(studio, tmp_path):
    tinted, other = cube("Tinted", location=(-4, 0, 0)), cube("Other")
    tinted.data.materials.append(unlit((1, 1, 0.2)))
    other.data, tinted.color = tinted.data, (0, 1, 0, 1)
    paste(tmp_path, [tinted], sending(25, "Colors", 1))
    spawn = ("Spawn", 2, 0, {"objectType": "Tinted", "spawnX": 128, "spawnY": 0})
    paste(tmp_path, [other], [SOON, spawn])
    before, plain, green = inside.authored_values(), [1, 1, 0.2], [1, 0.25, 0.2]
    step(20)
    assert tinted.color[:] == (1, 0.25, 1, 1)
    ops.stop()
    assert inside.authored_values() == before
    expected = {15: green + plain + green, 8: green + plain + plain, 1: plain * 2 + [0.5] * 3}
    inside.follow().frame_end = 16
    for _ in ("played", "baked"):
        for frame, colours in expected.items():
            studio.frame_set(frame)
            assert rendered(tmp_path) == approx(colours, abs=0.02), frame
        if studio.flowgraph.follow_timeline:
            assert ops.bake() == {"FINISHED"}
    ops.remove_bake()
    assert (tinted.color[:], len(bpy.data.materials)) == ((0, 1, 0, 1), 1)


def test_a_tinted_material_keeps_its_keyframes(studio, tmp_path):
    (tinted := cube("Tinted")).data.materials.append(material := unlit((1, 1, 1)))
    colour = material.node_tree.nodes["Emission"].inputs[0]
    key(colour, "default_value", {10: (1, 1, 0, 1), 16: (0, 0.8, 1, 1)})
    paste(tmp_path, [tinted], sending(25, "Colors", 1))
    inside.follow().frame_end = 16
    for _ in ("played", "baked"):
        for frame, expected in ((16, [0, 0.2, 1]), (10, [1, 0.25, 0])):
            studio.frame_set(frame)
            assert rendered(tmp_path)[3:6] == approx(expected, abs=0.02)
        if studio.flowgraph.follow_timeline:
            ops.bake()


def test_blending_and_alpha_mix_with_what_is_behind(studio, tmp_path):
    material = unlit((0.4, 0.2, 0))
    for x, chain in ((-4, sending(1, "Blending")), (0, sending(3, "Blending"))):
        bpy.ops.mesh.primitive_plane_add(location=(x, 0, 0), rotation=(1.5708, 0, 0))
        bpy.context.object.data.materials.append(material)
        paste(tmp_path, [bpy.context.object], chain)
    bare = cube("Bare", location=(4, 0, 0))
    paste(tmp_path, [bare], sending(0, "Alpha"))
    inside.follow(9)
    assert rendered(tmp_path) == approx([0.9, 0.7, 0.5, 0.2, 0.1, 0, 0.5, 0.5, 0.5], abs=0.02)
    studio.flowgraph.follow_timeline = False
    assert not bare.material_slots and list(bpy.data.materials) == [material]


def test_a_tint_goes_on_after_undo_and_is_never_saved(tmp_path):
    bare, painted = cube("Bare"), cube("Painted", location=(5, 0, 0))
    painted.data.materials.append(bpy.data.materials.new("Paint"))
    paste(tmp_path, [bare, painted], sending(50, "Colors"))
    before = inside.authored_values()
    bpy.ops.ed.undo_push()
    step(9)
    for _ in range(2):
        bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    step()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"), copy=True)
    step()
    for each in bpy.data.objects:
        assert each.color[0] == 0.5 and each.active_material.node_tree.nodes["Object Info"]
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    assert inside.authored_values() == before and len(bpy.data.meshes) == 2


def test_each_duplicate_plays_the_named_action_of_its_child_and_of_itself(tmp_path):
    bpy.context.scene.render.fps = 60
    heroes = [cube("Hero", location=(x, 0, 0)) for x in (0, 5)]
    arms = [cube("Arm", each) for each in heroes]
    for arm in arms:
        key(arm, "location", {1: (0, 0, 0), 21: (0, 0, 2)}).name = "Wave"
    coin = cube("Coin", location=(9, 0, 0))
    key(coin, "scale", {1: (1, 1, 1), 21: (3, 1, 1)}).name = "Grow"
    for objects, name in ((heroes, "Wave"), ([coin], "Grow")):
        paste(tmp_path, objects, [ONCE, ("Animation", 0, 1, {"animation": name}), COUNT])
    bpy.context.scene.frame_set(1)
    before = inside.authored_values()
    step(11)
    assert [each.location.z for each in arms] + [coin.scale.x] == approx([1, 1, 2], abs=0.01)
    step(10)
    assert (inside.stored().player.variables["count"], arms[0].location.z) == (3, 0)
    ops.stop()
    assert inside.authored_values() == before


def test_actions_of_a_rig_and_of_shape_keys_play_from_nla_tracks_and_bake(tmp_path):
    scene = inside.follow()
    hero = cube("Hero", scale=(2, 2, 2))
    hero.shape_key_add()
    smile = hero.shape_key_add()
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    rig.parent, bone = hero, rig.pose.bones[0]
    for owner, name, *keys in (
        (bone, "Jump", "location", {0: (0, 0, 0), 10: (0, 4, 0)}),
        (smile, "Smile", "value", {0: 0.0, 10: 1.0}),
    ):
        action, data = key(owner, *keys), owner.id_data.animation_data
        action.name, data.action = name, None
        data.nla_tracks.new().strips.new(name, 0, action)
    jump, smiling = (("Animation", 0, 1, {"animation": name}) for name in ("Jump", "Smile"))
    paste(tmp_path, [hero], [ONCE, jump, smiling])
    scene.frame_end, scene.flowgraph.follow_timeline = 22, True
    for _ in ("played", "baked"):
        for frame, expected in ((15, (0, 0.5)), (5, (2, 0)), (22, (0, 0))):
            scene.frame_set(frame)
            assert (bone.location.y, smile.value) == approx(expected, abs=0.01), frame
        if scene.flowgraph.follow_timeline:
            assert ops.bake() == {"FINISHED"}


def test_a_sound_that_is_opened_in_the_editor_has_its_length(tmp_path):
    with wave.open(str(tmp_path / "ping.wav"), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(bytes(4000))
    paste(tmp_path, [cube("A")], [ONCE, ("Sound", 0, 4, {"url": "https://a/b.mp3"}), COUNT])
    select(1).setting_0.key = "url"
    assert ops.open_flowlab_sound(filepath=str(tmp_path / "ping.wav")) == {"FINISHED"}
    reopen(tmp_path / "a.blend")
    step(15 if module("playback.sounds").aud else 1)  # Some builds read no sounds.
    assert inside.stored().player.variables["count"] == 0
    step()
    assert inside.stored().player.variables["count"] == 1


def test_a_take_keeps_the_time_at_which_it_was_played(tmp_path):
    paste(tmp_path, [cube("A")], [SOON, ("Clock", 0, 3, {}), COUNT])
    ops.play(record=True)
    step(8)
    played = inside.stored().player.variables["count"]
    assert played == approx(time.time(), abs=600)
    ops.stop()
    inside.follow(8)
    assert inside.stored().player.variables["count"] == played


def test_a_choice_runs_every_node_of_its_type_and_is_saved_apart_from_the_payload(tmp_path):
    chains = [[ONCE, ("Mystery", 1, 0, {"amount": each}), COUNT] for each in (3, 40)]
    payload = paste(tmp_path, [cube("A")], *chains)
    choice = select(1)
    assert choice.behaviour == "UNCHOSEN"
    choice.behaviour = "Number"
    look()
    choice.setting_0.key = "amount"
    assert (choice.setting_0.number, select(4).setting_0.number) == (3, 40)
    choice.setting_0.number, choice.setting_2.option, choice.setting_1.text = 50.2, "up", "12"
    assert (choice.setting_0.key, choice.setting_1.text) == ("amount", "12")
    assert ops.save_flowlab_choices(filepath=str(tmp_path / "c.json")) == {"FINISHED"}
    ops.forget_flowlab_choice()
    step()
    assert inside.stored().player.variables["count"] == 0
    assert ops.load_flowlab_choices(filepath=str(tmp_path / "c.json")) == {"FINISHED"}
    with pytest.raises(RuntimeError, match="No choices were loaded"):
        ops.load_flowlab_choices(filepath=str(tmp_path / "p.json"))
    reopen(tmp_path / "a.blend")
    step()
    assert inside.stored().player.variables["count"] == 54
    types = module("formats.flowlab.levels").types_in(bpy.context.scene)
    assert types["A"]["payload"] == payload
