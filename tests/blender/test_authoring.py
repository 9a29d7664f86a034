"""Ready-made and hand-built behaviours, in Play and in the exported file."""

import json
import math

import bpy
import pytest
from flowgraph_core import Builder
from support.authoring import (
    activate,
    add,
    behaviour,
    cube,
    export,
    faults,
    key,
    link,
    ops,
    pointer,
    socket,
)
from support.inside import module, step, stored

VISIBLE = "extensions/KHR_node_visibility/visible"
KINDS = ("PLAY", "SWING", "TOGGLE", "MOVE_TO", "SWITCH_MATERIAL", "COLOUR", "GLOW", "SPIN")


def behave(kind, *selection, **options):
    activate(*selection)
    assert ops.add_behaviour(kind=kind, **options) == {"FINISHED"}
    return selection[0].flowgraph_behaviours[-1]


@pytest.fixture(params=["play", "file"])
def start(request, tmp_path):
    """Gives a player: that of Play, or one of the exported file."""

    def player():
        if request.param == "file":
            return export(tmp_path)
        step()
        return bpy.context.scene.flowgraph.player

    return player


def run(player, steps):
    for _ in range(steps):
        player.tick()


def colours(player, path="pbrMetallicRoughness/baseColorFactor"):
    count = player.get("/materials.length")
    return [player.get(f"/materials/{index}/{path}")[:3] for index in range(count)]


def clickable(kind):
    """An object of a kind, with a surface of its own or below it."""
    data = {
        "text": lambda: bpy.data.curves.new("Text", "FONT"),
        "armature": lambda: bpy.data.armatures.new("Rig"),
    }.get(kind, lambda: None)()
    made = bpy.data.objects.new("Thing", data)
    bpy.context.scene.collection.objects.link(made)
    if kind == "instance":
        made.instance_type, made.instance_collection = "COLLECTION", bpy.data.collections.new("Kit")
        made.instance_collection.objects.link(part := cube("Part"))
        bpy.context.scene.collection.objects.unlink(part)
    elif kind != "text":
        cube("Part", made)
    return made


@pytest.mark.parametrize("shape", ["text", "armature", "empty", "instance"])
def test_every_kind_can_be_added_to_whatever_has_a_surface_below_it(shape):
    thing, other = clickable(shape), cube("Other")
    key(thing, "location", {1: (0, 0, 0), 9: (0, 0, 1)})
    for kind in sorted(KINDS):
        tree = behave(kind, thing, other).tree
        assert tree.is_editable and faults(tree) == {}
    assert bpy.data.objects["Thing" if shape == "text" else "Part"].active_material
    step()
    log = module("playback.current_session").state.last
    assert [*log.diagnostics(bpy.context.scene.session_uid)] == []


@pytest.mark.parametrize(
    ("kind", "why"),
    [
        ("PLAY", "Door has no Action"),
        ("MOVE_TO", "Select one object to move to"),
        ("SWITCH_MATERIAL", "Door has no material"),
    ],
)
def test_a_selection_that_does_not_fit_is_refused_in_words(kind, why):
    with pytest.raises(RuntimeError, match=why):
        behave(kind, cube("Door"))
    assert not bpy.data.node_groups


def test_an_empty_with_nothing_below_it_cannot_be_clicked():
    bpy.ops.object.empty_add()
    with pytest.raises(RuntimeError, match="Empty has no surface"):
        ops.add_behaviour(kind="TOGGLE")


def test_back_and_forth(start):
    key(door := cube("Door"), "rotation_euler", {1: (0, 0, 0), 25: (0, 0, 1.5)})
    behave("SWING", door)
    player, seen = start(), []
    for _ in range(2):
        player.select("Door")
        run(player, 61)
        seen.append(player.get(pointer(player, "Door", "rotation"))[1])
    assert seen == pytest.approx([math.sin(0.75), 0], abs=1e-5)


def test_play_takes_the_action_of_another_selected_object(start):
    key(gate := cube("Gate"), "location", {1: (0, 0, 0), 7: (0, 0, 2)})
    behave("PLAY", cube("Button"), gate)
    player = start()
    player.select("Button")
    run(player, 30)
    assert player.get(pointer(player, "Gate", "translation")) == pytest.approx((0, 2, 0))


def test_toggle_acts_on_each_target(start):
    behave("TOGGLE", cube("Switch"), cube("A"), cube("B"))
    player = start()
    player.select("Switch")
    assert [player.get(pointer(player, name, VISIBLE)) for name in "AB"] == [False, False]


@pytest.mark.parametrize("kind", ["COLOUR", "GLOW"])
def test_a_hover_tints_and_leaving_takes_it_back(start, kind):
    behave(kind, cube("Part"), colour=(0, 0.25, 1))
    player, path = start(), ("emissiveFactor",) if kind == "GLOW" else ()
    before = colours(player, *path)
    player.hover("Part")
    assert (0, 0.25, 1) in colours(player, *path)
    player.hover(None)
    assert colours(player, *path) == before


def test_copies_of_a_hover_tint_only_the_part_that_is_hovered(start):
    behave("COLOUR", *(cube(f"Part {number}") for number in range(8)), colour=(0, 0, 1))
    ops.copy_behaviour()
    player = start()
    for number in range(8):
        player.hover(f"Part {number}")
        assert colours(player).count((0, 0, 1)) == 1


def test_a_glow_switches_a_selected_light():
    bpy.ops.object.light_add()
    light = bpy.context.object
    power = light.data.energy
    behave("GLOW", cube("Lamp"), light)
    step()
    assert light.data.energy == 0
    bpy.context.scene.flowgraph.player.hover("Lamp")
    step()
    assert light.data.energy == pytest.approx(power)


def test_move_to_arrives_within_a_second(start):
    behave("MOVE_TO", cube("Piece"), cube("Goal", location=(1, 2, 3)))
    player = start()
    player.select("Piece")
    run(player, 60)
    assert player.get(pointer(player, "Piece", "translation")) == pytest.approx((1, 3, -2))


def test_switch_material_gives_the_targets_the_swatchs_own():
    swatch, chair = cube("Swatch"), cube("Chair")
    for each, colour in ((swatch, "Red"), (chair, "White")):
        each.active_material = bpy.data.materials.new(colour)
    made = behave("SWITCH_MATERIAL", swatch, chair)
    assert (made.field("Target").object, made.field("Material").material) == (chair, None)
    step()
    bpy.context.scene.flowgraph.player.select("Swatch")
    step()
    shown = [e.active_material.name for e in bpy.context.scene.objects if e.visible_get()]
    assert [name[:3] for name in shown] == ["Red", "Red"]
    ops.stop()
    assert chair.active_material.name == "White"


def test_each_use_of_a_spin_has_its_own_speed(start):
    slow, fast = cube("Slow"), cube("Fast")
    behave("SPIN", slow, fast)
    ops.copy_behaviour()
    fast.flowgraph_behaviours[0].field("Speed").angle = math.radians(90)
    player = start()
    run(player, 60)
    turns = [math.asin(player.get(pointer(player, n, "rotation"))[1]) for n in ("Slow", "Fast")]
    assert turns == pytest.approx([math.pi / 8, math.pi / 4], abs=0.02)


def test_edits_during_play_take_effect_and_stay():
    made = behave("SPIN", fan := cube("Fan"))
    step(30)
    turned = fan.rotation_euler.z
    made.field("Speed").angle = 0
    step(5)
    assert fan.rotation_euler.z == pytest.approx(turned) and turned > 0.3
    move = add(made.tree, "artist/setLocation", {"location": (0.0, 0.0, 2.0)})
    link(add(made.tree, "artist/everyFrame"), 0, move, 0)
    step(2)
    assert fan.location.z == 2
    ops.stop()
    assert (fan.location.z, made.field("Speed").value, move.inputs[0].is_linked) == (0, 0, True)


def test_a_tree_from_nothing_works_in_blenders_axes(start):
    tree = behaviour(cube("Box"))
    move = add(tree, "artist/setLocation", {"location": (1.0, 2.0, 3.0)})
    link(add(tree, "artist/onClick"), 0, move, 0)
    player = start()
    player.select("Box")
    assert player.get(pointer(player, "Box", "translation")) == (1, 3, -2)


def test_flags_on_objects(tmp_path):
    parent = cube("Parent")
    child = cube("Child", parent)
    behave("SPIN", cube("Fan"))
    parent.flowgraph_visible = child.flowgraph_selectable = False
    assert (child.hide_render, child.flowgraph_visible, parent.flowgraph_hoverable) == (
        True,
        True,
        True,
    )
    player = export(tmp_path)
    flags = [
        player.get(pointer(player, name, f"extensions/KHR_node_{flag}"))
        for name in ("Parent", "Child")
        for flag in ("visibility/visible", "selectability/selectable")
    ]
    assert flags == [False, True, True, False]
    parent.flowgraph_visible = True
    assert not child.hide_render


@pytest.mark.parametrize("is_bare", [False, True])
def test_attaching_binds_by_name_and_the_table_corrects_it(tmp_path, is_bare):
    b = Builder(nodes=[{"name": "Button"}, {"name": "Gate"}])
    raise_ = b.pointer("set", "/nodes/1/translation", "float3", value=(0.0, 9.0, 0.0))
    b.node("event/onSelect", {"nodeIndex": 0}).to(raise_)
    root = b.json()
    (tmp_path / "a.json").write_text(
        json.dumps(root["extensions"]["KHR_interactivity"]["graphs"][0] if is_bare else root)
    )
    cube("Button", cube("Wall"))
    cube("Portcullis")
    ops.attach_graph(filepath=str(tmp_path / "a.json"))

    def shown():
        source = module("compiling.program").ProgramSource(stored().id_data)
        found = module("ui.panels").SceneFindings(bpy.context.scene).diagnostics(source)
        return [each.location for each in found]

    assert shown().count("/nodes/1") == 1
    step()
    assert shown().count("/nodes/1") == 1
    assert "/nodes/1" in [
        each.location
        for each in module("playback.current_session").state.last.diagnostics(
            stored().id_data.session_uid
        )
    ]
    with pytest.raises(RuntimeError, match="is bound to nothing"):
        export(tmp_path)
    rows = [("/nodes/1", "Portcullis"), *[("/nodes/0", "Button")] * is_bare]
    ops.edit_bindings(
        rows=[{"name": "", "pointer": p, "block": name, "bone": ""} for p, name in rows]
    )
    player = export(tmp_path)
    player.select("Button")
    assert player.get(pointer(player, "Portcullis", "translation")) == (0, 9, 0)


def test_a_camera_bone_or_skin_that_is_chosen_in_play_turns_as_a_named_one(start):
    scene, turn = bpy.context.scene, {"rotation": (0.3, 0.5, 0.7)}
    for twin in ("Named", "Chosen"):
        bpy.ops.object.camera_add()
        (camera := bpy.context.object).name = f"{twin} Camera"
        bpy.ops.object.armature_add()
        (rig := bpy.context.object).name, rig.data.bones[0].name = f"{twin} Rig", f"{twin} Bone"
        skin = cube(f"{twin} Skin", rig)
        skin.modifiers.new("Armature", "ARMATURE").object = rig
        skin.vertex_groups.new(name=f"{twin} Bone").add(range(8), 1, "REPLACE")
        tree = behaviour(scene)
        for each, bone in ((camera, ""), (rig, f"{twin} Bone"), (skin, "")):
            node = first = add(tree, "artist/setRotation", turn)
            given = socket(node.inputs, "object")
            if twin == "Chosen":
                held = {"variable": "Held", "type": "object"}
                first = add(tree, "artist/setVariable", **held)
                link(first, "out", node, "in")
                link(add(tree, "artist/getVariable", **held), "value", node, "object")
                given = socket(first.inputs, "value")
            given.value, given.bone = each, bone
            link(add(tree, "artist/onStart"), "out", first, "in")
    player = start()
    for name in ("Camera", "Bone", "Rig"):
        named, chosen = (pointer(player, f"{e} {name}", "rotation") for e in ("Named", "Chosen"))
        assert player.get(chosen) == pytest.approx(player.get(named)) != (0, 0, 0, 1)


def test_a_skin_that_might_be_clicked_can_be_left_out_of_a_file(tmp_path):
    bpy.ops.object.armature_add()
    rig = bpy.context.object
    skins = [cube(name, rig) for name in ("Body", "Coat")]
    for each in skins:
        each.modifiers.new("Armature", "ARMATURE").object = rig
        each.vertex_groups.new(name="Bone").add(range(8), 1, "REPLACE")
    tree = behaviour(rig)
    click, move = add(tree, "artist/onClick"), add(tree, "artist/moveBy", {"offset": (1, 0, 0)})
    link(click, "out", move, "in")
    link(click, "object", move, "object")
    activate(rig, skins[0])
    player = export(tmp_path, use_selection=True)
    player.select("Body")
    player.tick()
    assert player.get(pointer(player, rig.name, "translation")) == pytest.approx((1, 0, 0))


def test_a_clicked_object_moves_with_all_the_materials_that_it_can_switch_to(tmp_path):
    box = cube("Box")
    box.data.materials.append(bpy.data.materials.new("Red"))
    tree = behaviour(box)
    click, move = add(tree, "artist/onClick"), add(tree, "artist/moveBy", {"offset": (1, 0, 0)})
    switch = add(tree, "artist/switchMaterial", {"material": bpy.data.materials.new("Blue")})
    link(click, "out", move, "in")
    link(click, "object", move, "object")
    link(move, "out", switch, "in")
    player = export(tmp_path)
    for look in (0, 1):  # In a file, a click hits the child that shows the mesh.
        player.select(int(player.get(pointer(player, "Box", f"children/{look}")).split("/")[2]))
        player.tick()
    assert player.get(pointer(player, "Box", "translation")) == pytest.approx((2, 0, 0))
