"""Puts ingredients, behaviours and edits together into whole scenes."""

from typing import NamedTuple

import bpy
from support import inside
from support.fidelity import building, foreign_files
from support.random_scenes import edits
from support.random_scenes.behaviours import add_behaviour
from support.random_scenes.ingredients import EARLY, LATE, Ingredients, has_shear

BUTTON = (40, 0, 0)
VIEWER = (0, -5, 0)
"""Where Babylon.js has its camera."""
SOURCES = ("own", "own", "instanced", "imported", "imported", "linked", "appended")


class Drawn(NamedTuple):
    bystanders: list[str]
    follows_timeline: bool
    """Whether a click at BUTTON plays all that the timeline does in the early frames."""


def draw_scene(random, folder, notes):
    """Replace the open file by a random one."""
    while True:
        inside.reset()
        notes.clear()
        build = _one_action if random.random() < 0.25 else _many_behaviours
        drawn = build(random, folder, notes)
        camera = building.new_object("Viewer", bpy.data.cameras.new("Viewer"), location=VIEWER)
        bpy.context.scene.camera = camera
        if random.random() < 0.25:
            notes.append("saved and reopened")
            before, objects = _programs(), _objects()
            bpy.ops.wm.save_as_mainfile(filepath=str(folder / "scene.blend"))
            bpy.ops.wm.open_mainfile(filepath=str(folder / "scene.blend"))
            if _objects() == objects:  # Blender may rebuild edited overrides from their library.
                assert _programs() == before, f"reopening turns {before} into {_programs()}"
        if not is_sheared():
            return drawn


def _objects():
    return {(each.name_full, bool(each.rigid_body)) for each in bpy.context.scene.objects}


def _programs():
    """Return the size of each graph that would play, with the count of its warnings."""
    scopes = inside.module("compiling.scopes").Scopes(bpy.context.scene)
    builder = inside.module("compiling.program").ProgramBuilder
    sources = inside.module("compiling.program_sources").sources_in(scopes.scene)
    programs = (builder(each, scopes, None).build() for each in sources)
    return sorted((len(p.asset.graph(p.graph_index).nodes), len(p.warnings)) for p in programs)


def _one_action(random, _folder, notes):
    draw = Ingredients(random, notes)
    draw.frames, draw.is_portable = LATE, True
    for _ in range(random.randint(0, 2)):
        draw.add()
    draw.frames = EARLY
    kind = random.choice(["mesh", "morph", "rig", "rig", "text", "empty"])
    played = draw.add(kind, is_animated=True)
    draw.frames = LATE
    for _ in range(random.randint(1, 3)):
        draw.add()
    bystanders = draw.bystanders()
    building.behave("PLAY", building.pyramid("Button", location=BUTTON), played)
    notes.append(f"Button plays {played.name}")
    # A duplicate has an Action that the timeline plays and the button does not.
    kept = [each for each in edits.EDITS if each not in (edits.duplicate, edits.join, edits.delete)]
    for _ in range(random.randint(0, 2)):
        edits.edit(draw, ["Button", *bystanders], kept)
    return Drawn(bystanders, True)


def _many_behaviours(random, folder, notes):
    sources = random.choices(SOURCES, k=random.randint(1, 2))
    files = [_write_source(random, folder, notes, *each) for each in enumerate(sources)]
    draw = Ingredients(random, notes)
    for source, path in zip(sources, files, strict=True):
        notes.append(f"add a part that is {source}")
        _add_part(draw, source, path)
    local = [e for e in bpy.context.scene.objects if not e.library and e.visible_get()]
    for _ in range(random.randint(0, 2)):
        add_behaviour(random, sorted(local, key=lambda each: each.name), draw.materials, notes)
    bystanders = draw.bystanders()
    for _ in range(random.randint(0, 3)):
        edits.edit(draw, bystanders)
    return Drawn(bystanders, False)


def draw_part(random, notes):
    """Add some objects with behaviours, and return all that are new."""
    known, draw = set(bpy.data.objects), Ingredients(random, notes)
    for _ in range(random.randint(2, 4)):
        draw.add()
    made = [each for each in bpy.data.objects if each not in known]
    for _ in range(random.randint(1, 3)):
        add_behaviour(random, made, draw.materials, notes)
    return made


def _write_source(random, folder, notes, number, source):
    """Write the file that a part comes from, if it has one."""
    if source in ("own", "instanced"):
        return None
    notes.append(f"write a part to be {source}")
    draw_part(random, notes)
    if source == "imported" or random.random() < 0.4:
        path = building.export_and_clear(folder / f"part{number}.glb")
        if random.random() < 0.4:
            foreign_files.move_skins(path, lambda nodes: random.choice([None, *nodes]))
            notes.append("with its skins elsewhere, as from another exporter")
        if source == "imported":
            return path
        building.import_file(path)
        notes.append("exported and imported first")
    return save_as_kit(folder / f"part{number}.blend")


def save_as_kit(path):
    """Save all objects in one collection, Kit, and clear the file."""
    top, kit = bpy.context.scene.collection, building.gather("Kit", [])
    for own, members in ((kit.objects, top.objects), (kit.children, top.children)):
        for each in list(members):
            if each.name != "glTF_not_exported":
                own.link(each)
                members.unlink(each)
    top.children.link(kit)
    return building.save_and_clear(path)


def _add_part(draw, source, path):
    if source == "own":
        draw_part(draw.random, draw.notes)
    elif source == "instanced":
        draw.instances(kit := building.gather("Kit", draw_part(draw.random, draw.notes)))
        if draw.chance(0.4):
            bpy.context.scene.collection.children.link(kit)
            draw.notes.append("which is also in the scene")
    elif source == "imported":
        for copy in range(draw.random.randint(1, 2)):
            roots = building.import_file(path)
            if copy or draw.chance(0.5):
                shift = draw.vector(6)
                for root in roots:
                    root.location += shift
                draw.notes.append(f"move the roots {[each.name for each in roots]}")
    else:
        kit = building.load_collection(path, "Kit", link=source == "linked")
        if draw.chance(0.5):
            draw.instances(kit)
            draw.notes.append("as instances")
        elif kit.library and draw.chance(0.5):
            context = bpy.context
            kit.override_hierarchy_create(context.scene, context.view_layer, do_fully_editable=True)
            draw.notes.append("as an override")
        else:
            bpy.context.scene.collection.children.link(kit)


def is_sheared():
    """Whether any object needs shear in its own transform. It leaves the scene at frame 1."""
    found = False
    for frame in (LATE[1], EARLY[1], EARLY[0]):
        bpy.context.scene.frame_set(frame)
        for each in bpy.context.scene.objects:
            above = each.parent.matrix_world.inverted_safe() if each.parent else None
            found |= has_shear(above @ each.matrix_world if above else each.matrix_world)
    return found
