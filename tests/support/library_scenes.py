"""One small scene in which an object can have any ready-made behaviour, and how to set each off."""

import bpy
from support.fidelity import building
from support.fidelity.building import assign, keyframes, paint, pyramid
from support.fidelity.files import Gesture
from support.inside import module
from support.rigid_bodies import rigid

LIBRARY = module("library.ready_made").LIBRARY
FAR, NEAR = (3, -16, 8), (2, -4, 3)
CLICK, HOVER, LEAVE = (
    Gesture(kind, (x, 0.1, 60)) for kind, x in (("click", 0.1), ("hover", 0.1), ("hover", 30))
)
TARGETS = {"MOVE_TO": ["Goal"], "SWITCH_MATERIAL": ["Other"], "SET_COLOUR": ["Other"]}
TARGETS |= {"TOGGLE": ["Other"], "HIDE": ["Other"]}


def named(name):
    return bpy.context.scene.objects[name]


def build():
    """Part has an Action and two children. It and Other have textures, and two variants."""
    part = pyramid("Part", paint("tinted texture", (0.8, 0.1, 0.1, 1)))
    keyframes(part, "rotation_euler", (0, 0, 1.2))
    for name, x in (("Left", -3), ("Right", 3)):
        pyramid(name, paint(), parent=part, location=(x, 0, 0))
    other = pyramid("Other", paint("texture"), location=(0, 6, 0))
    building.new_object("Goal", location=(0.3, 0, 2), rotation_euler=(0, 0, 0.5))
    add_variants(other, Blue=[paint(colour=(0, 0, 1, 1))], Grain=[paint("tinted texture")])
    scene = bpy.context.scene
    scene.camera = building.new_object("Camera", bpy.data.cameras.new("Camera"), location=FAR)


def add(kind, owner="Part"):
    if kind == "PUSH":
        rigid(named(owner), linear_damping=0.9, angular_damping=0.9)
        bpy.context.scene.use_gravity = False
    building.behave(kind, named(owner), *map(named, TARGETS.get(kind, ())))
    return named(owner).flowgraph_behaviours[-1]


def gestures(kind):
    """Return what sets a behaviour off, and then does so again or takes that back."""
    if "Camera" in LIBRARY[kind].label:
        return [Gesture("camera", NEAR), Gesture("camera", FAR)]
    return [CLICK, CLICK] if LIBRARY[kind].trigger == "On Click" else [HOVER, LEAVE]


def add_variants(owner, **variants):
    """Give an object's slots materials in the glTF add-on's variants. None leaves one out."""
    preferences = bpy.context.preferences.addons["io_scene_gltf2"].preferences
    if not preferences.KHR_materials_variants_ui:
        preferences.KHR_materials_variants_ui = True
    listed = bpy.context.scene.gltf2_KHR_materials_variants_variants
    for name, materials in variants.items():
        if name not in listed:
            assign(listed.add(), variant_idx=len(listed) - 1, name=name)
        for slot, material in enumerate(materials):
            if material:
                entry = owner.data.gltf2_variant_mesh_data.add()
                assign(entry, material_slot_index=slot, material=material)
                entry.variants.add().variant.variant_idx = listed[name].variant_idx
