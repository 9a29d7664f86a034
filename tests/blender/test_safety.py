"""Whatever the user does during play, Blender survives and the authored scene comes back."""

import random

import addon_utils
import bpy
import pytest
from flowgraph_core import Builder
from support import inside, scenes
from support.inside import bring_in, picture


def busy():
    """Moves a bone, an object, a shape key and a colour on every tick, and blinks."""
    b = Builder(skins=[{"joints": [1]}])
    joints, weights = b.accessor([(0, 0, 0, 0)] * 4, "B"), b.accessor([(1.0, 0.0, 0.0, 0.0)] * 4)
    material = {"name": "Paint", "pbrMetallicRoughness": {}}
    mesh = scenes.quad(b, material, [(1.0, 0.0, 0.0)], JOINTS_0=joints, WEIGHTS_0=weights)
    plain = scenes.quad(b)
    b.root["nodes"] = [{"name": "Skin", "mesh": mesh, "skin": 0}, {"name": "Joint"}]
    b.root["nodes"] += [{"name": name, "mesh": plain} for name in ("Mover", "Blinker")]
    tick = b.node("event/onTick")
    t = b.math("add", tick["timeSinceStart"], 0.25)
    drift = b.math("add", b.pointer("get", "/nodes/2/translation", "float3"), (0.125, 0.0, 0.0))
    blink = b.math("lt", b.math("fract", b.math("mul", t, 7.0)), 0.5)
    tick.to(
        b.pointer("set", "/nodes/1/translation", "float3", value=b.math("combine3", t, t, t)),
        b.pointer("set", "/nodes/2/translation", "float3", value=drift),
        b.pointer("set", "/nodes/0/weights/0", "float", value=b.math("mul", t, 5.0)),
        b.pointer("set", "/materials/0/pbrMetallicRoughness/roughnessFactor", "float", value=t),
        b.pointer("set", "/nodes/3/extensions/KHR_node_visibility/visible", "bool", value=blink),
    )
    return b


def handlers():
    lists = (getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers))
    return [
        each
        for found in lists
        if isinstance(found, list)
        for each in found
        if "flowgraph" in each.__module__
    ]


class User:
    def __init__(self, on_timeline, folder):
        self.on_timeline, self.path = on_timeline, str(folder / "a.blend")
        bring_in(busy(), disable_bone_shape=True)
        self.authored, self.looks, self.handlers = (
            inside.authored_values(),
            picture(),
            len(handlers()),
        )
        bpy.ops.ed.undo_push()
        self.play()

    def play(self):
        scene = bpy.context.scene
        if self.on_timeline:
            scene.flowgraph.follow_timeline = True
            scene.frame_set(scene.frame_current + 3)
        elif inside.module("compiling.program_sources").sources_in(scene):
            inside.step(7)

    def stop(self):
        if bpy.ops.flowgraph.stop.poll():
            bpy.ops.flowgraph.stop()
        for scene in bpy.data.scenes:
            scene.flowgraph.follow_timeline = False
        bpy.context.view_layer.update()

    def push(self):
        bpy.ops.ed.undo_push()

    def undo(self):
        if bpy.ops.ed.undo.poll():
            bpy.ops.ed.undo()

    def redo(self):
        if bpy.ops.ed.redo.poll():
            bpy.ops.ed.redo()

    def undo_and_redo(self):
        for action in (self.push, self.play, self.push, self.undo, self.play, self.undo, self.redo):
            action()

    def rename(self):
        things = [*bpy.data.objects, *bpy.data.materials, *bpy.data.collections]
        things += [node for each in bpy.data.materials for node in each.node_tree.nodes]
        things += [bone for each in bpy.data.armatures for bone in each.bones]
        things += [key for each in bpy.data.shape_keys for key in each.key_blocks]
        names = [each.name for each in things]
        for each in things:
            each.name += " renamed"
        self.play()
        self.stop()
        for each, name in zip(things, names, strict=True):
            each.name = name

    def save(self):
        bpy.ops.wm.save_as_mainfile(filepath=self.path)

    def reopen(self):
        self.save()
        bpy.ops.wm.open_mainfile(filepath=self.path)
        self.push()

    def recover_autosave(self):
        """An autosave is a save that calls no handler."""
        told = list(bpy.app.handlers.save_pre)
        bpy.app.handlers.save_pre.clear()
        self.save()
        bpy.app.handlers.save_pre.extend(told)
        bpy.ops.wm.open_mainfile(filepath=self.path)
        self.push()

    def switch_scene(self):
        window, home = bpy.context.window_manager.windows[0], bpy.context.scene
        window.scene = other = bpy.data.scenes.new("Other")
        other.frame_set(5)
        window.scene = home
        bpy.data.scenes.remove(other)

    def export(self):
        bpy.ops.export_scene.gltf(filepath=self.path + ".glb")

    def disable(self):
        addon_utils.disable(inside.EXTENSION, default_set=True)
        try:
            assert handlers() == []
            assert self.looks is None or picture() == self.looks
        finally:
            addon_utils.enable(inside.EXTENSION, default_set=True)

    def delete(self, chance):
        self.looks = None
        pools = (bpy.data.objects, bpy.data.materials, bpy.data.meshes, bpy.data.armatures)
        options = [(pool.remove, each) for pool in pools for each in pool]
        options += [
            (m.node_tree.nodes.remove, node)
            for m in bpy.data.materials
            for node in m.node_tree.nodes
        ]
        for each in bpy.context.scene.objects:
            options.append((each.users_collection[0].objects.unlink, each))
            if each.type == "MESH":
                options.append((lambda mesh: mesh.shape_key_clear(), each))
        if options:
            remove, victim = chance.choice(options)
            remove(victim)


HARMLESS = [
    "play",
    "undo_and_redo",
    "rename",
    "save",
    "reopen",
    "recover_autosave",
    "switch_scene",
    "export",
    "disable",
]


@pytest.fixture(params=[False, True], ids=["play", "timeline"])
def user(request, tmp_path):
    return User(request.param, tmp_path)


@pytest.mark.parametrize("action", HARMLESS)
def test_play_goes_on_and_stop_restores_every_value(user, action):
    getattr(user, action)()
    user.play()
    assert bpy.data.objects["Mover"].location.x > 0
    user.stop()
    assert inside.authored_values() == user.authored
    assert len(handlers()) == user.handlers


@pytest.mark.parametrize("seed", range(8))
def test_a_random_mix_of_harmless_actions(user, seed):
    chance = random.Random(seed)
    for action in chance.choices([*HARMLESS, *["play", "push", "undo", "redo"] * 4, "stop"], k=30):
        getattr(user, action)()
    user.stop()
    assert inside.authored_values() == user.authored


@pytest.mark.parametrize("seed", range(8))
def test_a_random_mix_with_deleting(user, seed):
    chance = random.Random(seed)
    for action in chance.choices(
        ["play", "play", "push", "undo", "redo", "reopen", "disable", None, None], k=30
    ):
        user.delete(chance) if action is None else getattr(user, action)()
    user.stop()
    assert not any(each.flowgraph_authored or any(each.location) for each in bpy.data.objects)
    assert len(handlers()) == user.handlers


def test_deleting_the_assets_collection(user):
    bpy.data.collections.remove(bpy.data.collections["asset"])
    user.play()
    user.stop()
    assert not any(any(each.location) for each in bpy.data.objects)


def test_a_file_saved_during_play_is_authored_even_without_the_add_on(user):
    user.save()
    addon_utils.disable(inside.EXTENSION, default_set=True)
    try:
        bpy.ops.wm.open_mainfile(filepath=user.path)
        assert picture() == user.looks
    finally:
        addon_utils.enable(inside.EXTENSION, default_set=True)


def test_an_export_during_play_is_authored(user):
    user.export()
    inside.reset()
    bpy.ops.import_scene.gltf(filepath=user.path + ".glb")
    assert (
        bpy.data.objects["Mover"].location.x == 0
        and bpy.data.objects["Mover"].animation_data is None
    )


def test_opening_another_file_or_one_with_the_timeline_off_runs_no_graph(tmp_path):
    user = User(False, tmp_path)
    user.recover_autosave()
    bpy.context.scene.frame_set(9)
    assert inside.stored().player is None and picture() == user.looks
    user.play()
    inside.reset()
    assert (
        inside.module("playback.current_session").state.session
        is inside.module("playback.viewport").state.play
        is None
    )
