"""Babylon.js files on Blender's objects, and other add-ons' operations in the editor."""

import base64
import io
import math
import wave

import bpy
import flowgraph_core as fg
import pytest
from mathutils import Vector
from support import inside
from support.authoring import activate, add, behaviour, cube, editing, faults, link, ops
from support.corpus import CORPUS, needs_corpus
from support.debugging import look, shown
from support.editor_graphs import Graph, mesh, rich, save, walker
from support.inside import module, step

CASES = CORPUS / "babylon" / "cases"


@pytest.fixture
def attach(tmp_path):
    def run(*graphs, **more):
        assert ops.attach_graph(filepath=str(save(tmp_path / "g.json", *graphs, **more))) == {
            "FINISHED"
        }
        return inside.stored()

    return run


def log():
    return [str(line.effect) for line in module("playback.current_session").state.last.log]


def test_left_handed_values_convert_both_ways_and_stop_restores(attach):
    box, g = cube("box", location=(1, 2, 3)), Graph()
    g.on(
        "SceneReady",
        g.log(g.read(mesh("box"), "position")),
        g.write(mesh("box"), "position", rich("Vector3", 4, 5, 6)),
        g.write(mesh("box"), "rotation.y", math.pi / 2),
        g.write(mesh("box"), "scaling.z", 2),
        g.log(g.read(mesh("box"), "forward.x")),
    )
    attach(g)
    step()
    bpy.context.view_layer.update()
    assert log() == ["{X: 1 Y: 3 Z: 2}", "1"]
    assert box.location[:] == (4, 6, 5) and box.scale[:] == (1, 2, 1)
    assert (box.matrix_world.to_3x3() @ Vector((0, 1, 0)))[:] == pytest.approx((2, 0, 0), abs=1e-5)
    ops.stop()
    assert box.location[:] == (1, 2, 3)


def test_an_opaque_material_fades_and_a_light_has_no_unit(attach):
    cube("box").data.materials.append(paint := bpy.data.materials.new("Paint"))
    paint.use_nodes = True
    bpy.ops.object.light_add(type="SUN")
    g, sun = Graph(), bpy.context.object.data
    g.on(
        "SceneReady",
        g.write(mesh("box"), "material.alpha", 0.25),
        g.write(mesh("Sun", "DirectionalLight"), "intensity", 2),
        g.log(g.read(mesh("box"), "name.length")),
    )
    attach(g)
    step()
    alpha = paint.node_tree.nodes["Principled BSDF"].inputs["Alpha"]
    assert (alpha.default_value, sun.energy, log()) == (0.25, 2, ["3"])
    ops.stop()
    assert alpha.default_value == 1


def test_a_deleted_object_and_a_missing_action_are_reported(attach):
    def shown():
        source = module("compiling.program_sources").ProgramSource(asset.id_data)
        found = module("ui.panels").SceneFindings(bpy.context.scene).diagnostics(source)
        return {each.location: each.message.split(".")[0].partition("it ")[2] for each in found}

    box, g = cube("box"), walker("box")
    g.on("SceneReady", g.add("PlayAnimation", animationGroup=mesh("rise", "AnimationGroup")))
    asset = attach(g)
    assert shown() == {"/animations/0": "is bound to nothing"}
    activate(box)
    bpy.ops.object.delete()
    assert shown() == {"/animations/0": "is bound to nothing", "/nodes/0": "has been deleted"}
    step()
    assert inside.codes(asset) == ["not-shown"] * 2


def test_two_graphs_can_each_set_a_part_of_one_property(attach):
    box = cube("box")
    for path, value in (("position.x", 2), ("position.y", 3)):
        g = Graph()
        g.on("SceneTick", g.write(mesh("box"), path, value))
        attach(g)
    step(3)
    assert sorted(map(abs, box.location)) == pytest.approx([0, 2, 3])


def test_materials_lights_visibility_and_bounds_are_the_scenes(attach):
    box, child = cube("box"), cube("child", bpy.context.object, location=(1.9, 0, 0))
    box.data.materials.append(paint := bpy.data.materials.new("Paint"))
    paint.use_nodes = True
    bpy.ops.object.light_add(type="POINT")
    g, lamp = Graph(), bpy.context.object
    g.on(
        "SceneReady",
        g.write(mesh("box"), "material.diffuseColor", rich("Color3", 1, 0.5, 0)),
        g.write(mesh("box"), "isVisible", False),
        g.write(mesh("Point", "PointLight"), "diffuse", rich("Color3", 0, 1, 0)),
    )
    g.add("MeshIntersectionEvent", sourceMesh=mesh("box"), targetMeshes=mesh("child")).to(
        onEnter=g.log("met")
    )
    asset = attach(g)
    step(2)
    colour = paint.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value
    assert colour[:3] == pytest.approx((1, 0.5**2.2, 0)) and lamp.data.color[:] == (0, 1, 0)
    assert (box.hide_render, child.hide_render, log(), inside.codes(asset)) == (
        True,
        False,
        ["met"],
        [],
    )


def test_a_name_can_be_bound_to_another_object_which_then_scrubs_and_is_saved(attach, tmp_path):
    asset = attach(walker("Absent"))
    step()
    assert inside.codes(asset) == ["not-shown"]
    cube("Hero")
    ops.edit_bindings(rows=[{"name": "", "pointer": "/nodes/0", "block": "Hero", "bone": ""}])
    inside.load_take({"inputs": [{"time": 0, "keyDown": "KeyD"}]})
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    scene = inside.follow(40)
    scene.frame_set(20)
    assert bpy.data.objects["Hero"].location.x == pytest.approx(1)


def test_an_action_is_an_animation_group(attach):
    box, g = cube("box"), Graph()
    for frame, height in ((1, 0), (25, 2)):
        box.location.z = height
        box.keyframe_insert("location", frame=frame)
    box.animation_data.action.name = "rise"
    g.on(
        "SceneReady",
        g.add("PlayAnimation", animationGroup={"name": "rise", "className": "AnimationGroup"}).to(
            done=g.log("done")
        ),
    )
    attach(g)
    step(32)
    assert box.location.z == pytest.approx(1, abs=0.01) and log() == []
    step(30)
    assert box.location.z == pytest.approx(2) and log() == ["done"]


def test_sounds_play_through_aud_while_play_runs(attach, monkeypatch):
    with wave.open(data := io.BytesIO(), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(16000))
    g = Graph()
    g.on(
        "SceneReady",
        g.add("PlaySound", sound="hum", volume=0.5, loop=True),
        g.add("SetSoundVolume", sound="hum", volume=0.5),
    )
    asset = attach(
        g,
        soundAssets=[
            {"name": "hum", "url": f"data:;base64,{base64.b64encode(data.getvalue()).decode()}"}
        ],
    )
    if module("playback.sounds").aud is None:
        step()
        assert inside.codes(asset) == ["silent-sound"]
        return
    assert '"flowgraphSeconds":1.0' in asset.source
    monkeypatch.setattr(bpy.context.preferences.system, "audio_device", "None")
    step()
    assert inside.codes(asset) == ["silent-sound"]
    ops.stop()
    try:
        bpy.context.preferences.system.audio_device = "OpenAL"
    except TypeError:
        pytest.skip("this Blender has no audio device")
    step()
    ((handle, _),) = module("playback.current_session").state.session.assets[0].sounds.voices["hum"]
    assert (handle.status, handle.volume, handle.loop_count) == (True, 0.25, -1)
    assert not handle.pause()  # Only a sound that is playing can be paused.
    module("playback.viewport").resume()
    module("playback.viewport").step()
    assert handle.pause()
    ops.stop()
    assert not handle.status


def test_what_cannot_run_is_not_attached(tmp_path):
    g = Graph()
    g.add("CodeExecution")
    with pytest.raises(RuntimeError, match=r"Graph 0.*FlowGraphCodeExecutionBlock"):
        ops.attach_graph(filepath=str(save(tmp_path / "g.json", g)))
    assert not bpy.data.collections


@needs_corpus
def test_the_importer_carries_an_embedded_graph_and_the_exporter_goes_on_without(tmp_path):
    asset = inside.bring_in(CASES / "gltf_embedded.gltf")
    step()
    asset.player.select("box")
    step()
    assert bpy.data.objects["box"].location[:] == (2, 0, 1)
    assert bpy.ops.export_scene.gltf(filepath=str(tmp_path / "a.glb")) == {"FINISHED"}
    assert fg.load(tmp_path / "a.glb").scene.nodes


@needs_corpus
def test_the_viewer_shows_the_saved_places_and_takes_edits_back():
    ops.attach_graph(filepath=str(CASES / "signal_fan_out.json"))
    ops.open_editor()
    tree, viewer = look(), shown().viewer
    (saved,), links, count = viewer.graph.saved_layouts, len(tree.links), len(tree.nodes)
    assert {node.index: node.location.x for node in tree.nodes} == {
        i: x for i, (x, _) in saved.places.items()
    }
    assert links == len(viewer.layout.wires)
    assert max(len(s.links) for n in tree.nodes for s in n.outputs) > 1
    tree.nodes["0"].location.x = -900
    tree.nodes.remove(tree.nodes["1"])
    tree.links.remove(tree.links[0])
    assert (len(look().nodes), len(tree.links), tree.nodes["0"].location.x) == (count, links, -900)
    with editing(tree):
        assert not ops.add_node.poll() and not ops.declare.poll()


def test_another_add_ons_operation_comes_to_the_editor_and_goes():
    calls = []

    def register():
        fg.flow_operation("acme/ring", {"times": "int"})(
            lambda running, times: running.effect(calls.append, times)
        )

    register()
    try:
        tree = behaviour(bpy.context.scene)
        start, ring = add(tree, "artist/onStart"), add(tree, "acme/ring", {"times": 3})
        link(start, "out", ring, "in")
        step()
        ops.stop()
        assert calls == [3] and ring.bl_label == "Acme Ring"
        fg.unregister_operations("acme")
        assert "may need another add-on" in faults(tree)[ring.name]
        register()
        step()
        assert calls == [3, 3] and tree.nodes[1].bl_label == "Acme Ring"
    finally:
        fg.unregister_operations("acme")
