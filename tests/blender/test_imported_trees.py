"""An imported graph stays JSON until it is edited, and then becomes trees."""

import json
from pathlib import Path

import bpy
import flowgraph_core as fg
import pytest
from support.authoring import add, export, faults, ops, reopen, socket
from support.corpus import KHRONOS_TESTS, MODELS, needs_corpus
from support.debugging import look, shown
from support.inside import bring_in, module, step, stored
from support.scenes import named, write

FIXTURES = Path(__file__).parent.parent / "fixtures"


def edited():
    return module("compiling.edited_graphs").edited_tree(stored(), stored().graph)


def filled():
    return [each for each in bpy.data.node_groups if each.nodes]


def chain(length=150):
    """A start that adds 1 to `n` many times, sends that, and scales Car. The event is logged."""
    b = named("Car")
    n, event = b.variable("n", 0.0), b.event("total", sum=0.0)
    steps = [b.set(n, b.math("add", b.get(n), 1.0)) for _ in range(length)]
    send = b.node("event/send", {"event": event}, sum=b.get(n))
    b.node("event/onStart").to(*steps, send, write(b, "/nodes/0/scale", (2.0, 2.0, 2.0)))
    receive = b.node("event/receive", {"event": event})
    receive.to(b.log("{x}", x=receive["sum"]))
    return b


def log():
    step(3)
    lines = module("playback.current_session").state.last.log
    ops.stop()
    return [each.effect.text for each in lines if isinstance(each.effect, fg.LogLine)]


def first_sum():
    node = next(each for each in shown().model.graph.nodes if each.op == "math/add")
    ops.show_node(node=node.origin)
    return socket(look().nodes.active.inputs, "b")


def test_import_builds_no_tree():
    bring_in(chain(1))
    assert not bpy.data.node_groups and edited() is None


def test_looking_and_arranging_change_neither_play_nor_the_export(tmp_path):
    bring_in(chain())
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "a.glb"))
    ops.open_editor()
    assert len(filled()) < len(bpy.data.node_groups)
    node = first_sum().node
    node.location.x, node.label = -500, "Mine"
    node.parent = look().nodes.new("NodeFrame")
    name, tree = node.name, look().name
    reopen(tmp_path / "looked.blend")
    bpy.data.objects["Car"].name = "Van"
    ops.open_editor()
    assert edited() is None and bpy.data.node_groups[tree].nodes[name].parent and log() == ["150"]
    bpy.data.objects["Van"].name = "Car"
    bpy.ops.export_scene.gltf(filepath=str(tmp_path / "b.glb"))
    assert (tmp_path / "a.glb").read_bytes() == (tmp_path / "b.glb").read_bytes()


def test_the_first_edit_plays_at_once_and_saving_completes_the_trees(tmp_path):
    bring_in(chain())
    ops.open_editor()
    first_sum().value = 11.0
    assert log() == ["160"] and len(filled()) < len(bpy.data.node_groups)
    look()
    assert len(filled()) < len(bpy.data.node_groups) and export(tmp_path).variables["n"] == 160
    reopen(tmp_path / "edited.blend")
    assert len(filled()) == len(bpy.data.node_groups) and not stored().trees[0].views
    assert not any(map(faults, bpy.data.node_groups))
    assert log() == ["160"] and export(tmp_path).variables["n"] == 160


def test_an_open_editor_converts_nothing_while_nothing_is_edited(monkeypatch):
    bring_in(chain())
    ops.open_editor()
    first_sum().value = 11.0
    look()
    monkeypatch.delattr(module("compiling.converted_graphs"), "read_record")
    assert look().nodes


def test_a_file_that_was_written_without_the_save_handlers_has_the_edit(tmp_path):
    bring_in(chain())
    ops.open_editor()
    first_sum().value = 11.0
    stored().trees[0].tree.variables[0].name = "count"
    bpy.data.libraries.write(path := str(tmp_path / "autosave.blend"), {bpy.context.scene})
    bpy.ops.wm.open_mainfile(filepath=path)
    assert len(filled()) < len(bpy.data.node_groups) and log() == ["160"]


def test_undo_of_the_first_edit_gives_the_json_back():
    bring_in(chain())
    ops.open_editor()
    field = first_sum()
    bpy.ops.ed.undo_push()
    field.value = 11.0
    bpy.ops.ed.undo_push()
    look()
    bpy.ops.ed.undo()
    look()
    assert edited() is None and log() == ["150"]
    bpy.ops.ed.redo()
    assert log() == ["160"]


def test_renaming_as_the_first_edit_reaches_the_groups_that_were_empty():
    bring_in(chain())
    ops.open_editor()
    top = stored().trees[0].tree
    top.variables[0].name, top.events[0].name = "count", "sum"
    top.variables[0].value = 5.0
    assert log() == ["155"]
    look()
    assert log() == ["155"] and len(filled()) == len(bpy.data.node_groups)


@pytest.mark.parametrize("length", [1, 150])
@pytest.mark.parametrize("is_edited", [False, True])
def test_another_binding_reaches_a_graph_that_has_been_opened(length, is_edited, tmp_path):
    bring_in(chain(length))
    bpy.context.scene.collection.objects.link(bpy.data.objects.new("Van", None))
    ops.open_editor()
    if is_edited:
        first_sum().value = 11.0
    ops.edit_bindings(rows=[{"name": "", "pointer": "/nodes/0", "block": "Van", "bone": ""}])
    reopen(tmp_path / "bound.blend")
    assert (edited() is not None) == is_edited
    step(3)
    assert [bpy.data.objects[each].scale.x for each in ("Van", "Car")] == [2, 1]


def test_a_graph_that_has_been_opened_lets_go_of_what_is_unbound(tmp_path):
    bring_in(chain(1))
    ops.open_editor()
    ops.edit_bindings(rows=[{"name": "", "pointer": "/nodes/0", "block": "", "bone": ""}])
    look()
    reopen(tmp_path / "unbound.blend")
    step(3)
    assert edited() is None and bpy.data.objects["Car"].scale.x == 1


def test_binding_a_duplicate_anew_leaves_the_trees_of_the_original():
    bring_in(chain(1))
    ops.open_editor()
    first, scene = stored(), bpy.context.scene
    scene.collection.children.link(duplicate := first.collection.copy())
    scene.collection.objects.link(van := bpy.data.objects.new("Van", None))
    tree = module("nodes.reading").read_tree(first.trees[0].tree)
    module("importing.rebinding").rebind(duplicate.flowgraph, [("/nodes/0", van, "")])
    assert module("nodes.reading").read_tree(first.trees[0].tree) is tree
    step(3)
    assert (van.scale.x, bpy.data.objects["Car"].scale.x) == (2, 2)


def test_a_selected_group_is_filled_so_that_it_can_be_ungrouped():
    bring_in(chain())
    ops.open_editor()
    group = look().nodes[2]
    assert not group.node_tree.nodes
    group.select = True
    look()
    assert len(group.node_tree.nodes) > 20 and edited() is None


def test_a_faulty_graph_opens_and_can_be_mended():
    b = named("Car")
    matrix = b.math("combine2x2", 1.0, 0.0, 0.0, 1.0)
    branch = b.node("flow/branch", condition=matrix)
    b.node("event/onStart").to(branch.to(false=b.log("mended")))
    bring_in(b)
    ops.open_editor()
    assert [*faults(look())] == [str(branch.index)]
    look().links.remove(socket(look().nodes[str(branch.index)].inputs, "condition").links[0])
    assert log() == ["mended"]


def test_a_graph_that_is_too_damaged_is_refused_in_words(tmp_path):
    b = chain(1)
    root = b.json()
    root["extensions"]["KHR_interactivity"]["graphs"][0]["nodes"][0]["declaration"] = 99
    (tmp_path / "bad.gltf").write_text(json.dumps(root))
    bring_in(tmp_path / "bad.gltf")
    with pytest.raises(RuntimeError, match="The graph cannot be shown"):
        ops.open_editor()


def test_a_linked_graph_is_viewed_or_shows_its_edited_trees(tmp_path):
    name = bring_in(chain()).id_data.name
    ops.open_editor()
    field = first_sum()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "150.blend"), copy=True)
    field.value = 11.0
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "160.blend"), copy=True)
    for total in ("150", "160"):
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        with bpy.data.libraries.load(str(tmp_path / f"{total}.blend"), link=True) as (_, wanted):
            wanted.collections = [name]
        bpy.context.scene.collection.children.link(wanted.collections[0])
        ops.open_editor()
        assert bool(shown().viewer) == (total == "150") and look().nodes and log() == [total]


def test_an_appended_asset_brings_its_views_which_stay_unedited(tmp_path):
    name = bring_in(chain()).id_data.name
    ops.open_editor()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "looked.blend"), copy=True)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(tmp_path / "looked.blend")) as (_, wanted):
        wanted.collections = [name]
    instancer = bpy.data.objects.new("Instance", None)
    instancer.instance_type, instancer.instance_collection = "COLLECTION", wanted.collections[0]
    bpy.context.scene.collection.objects.link(instancer)
    ops.open_editor()
    assert shown().instance == (instancer.session_uid,) and edited() is None
    first_sum().value = 11.0
    look()
    assert log() == ["160"]


def test_the_editor_outlives_its_asset_and_a_deleted_tree_is_written_again():
    asset = bring_in(chain(3))
    ops.open_editor()
    bpy.data.node_groups.remove(look())
    assert len(look().nodes) > 10 and edited() is None
    bpy.data.collections.remove(asset.id_data)
    module("editor.watcher").update(bpy.context)
    assert shown() is None


@pytest.mark.parametrize("name", ["format_2_edited", "release_1_edited"])
def test_a_graph_that_release_1_edited_opens_whole_with_its_places(name):
    bpy.ops.wm.open_mainfile(filepath=str(FIXTURES / f"{name}.blend"), load_ui=False)
    assert edited() is not None and not stored().trees
    ops.open_editor()
    trees = stored().trees[0].tree.with_groups()
    nodes = {each.name: each for tree in trees for each in tree.nodes if "origin" in each}
    assert nodes.keys() == {str(index) for index in range(134)}
    places = [nodes[each].location[:] for each in ("132", "133", "3")]
    assert places == [(-800, 600), (-400, 640), (-800, 200)]
    assert not any(map(faults, trees))
    step()
    stored().player.select("Board")
    step()
    assert bpy.data.objects["Board"].location.z == pytest.approx(-1)


def run(frames):
    """Play with a click on each node, and return the count of activations and every value."""
    step()
    player = stored().player
    for node in range(min(len(player.scene.names["/nodes"]), 70)):
        player.select(node, (0, 0, 0), (0, 0, 5))
    step(frames)
    scene = dict(zip(player.scene.pointers, player.state.slots, strict=False))
    found = player.state.step, repr(tuple(player.variables)), scene
    ops.stop()
    return found


@needs_corpus
@pytest.mark.parametrize(
    "path", [*sorted(MODELS.glob("*.glb")), *KHRONOS_TESTS[::12]], ids=lambda path: path.stem
)
def test_a_model_plays_the_same_from_its_trees(path):
    bring_in(path)
    steps, variables, scene = run(10)
    ops.open_editor()
    assert edited() is None
    add(look(), "artist/value")
    look()
    assert edited() is not None and not any(map(faults, bpy.data.node_groups))
    after = run(10)
    assert after[:2] == (steps, variables)
    assert repr(scene) == repr({pointer: after[2][pointer] for pointer in scene})
