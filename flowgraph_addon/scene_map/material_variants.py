"""Reads the material variants of Blender's glTF add-on, which has them only if turned on."""

import bpy
from bpy.types import Material, Mesh, Object


def variant_names() -> dict[str, int]:
    """Return the variants' numbers, by name. The add-on keeps them all in the first scene."""
    variants = getattr(bpy.data.scenes[0], "gltf2_KHR_materials_variants_variants", ())
    return {each.name: each.variant_idx for each in variants}


def has_variants(each: Object) -> bool:
    """Whether any variant gives an object a material."""
    return bool(getattr(each.data, "gltf2_variant_mesh_data", None))


def original_materials(each: Object) -> list[Material | None]:
    """Return each slot's material as the exporter writes it, whichever variant is displayed."""
    entries = getattr(each.data, "gltf2_variant_default_materials", ())
    originals = {entry.material_slot_index: entry.default_material for entry in reversed(entries)}
    return [originals.get(i, slot.material) for i, slot in enumerate(each.material_slots)]


def variant_materials(each: Object, variant: int) -> list[Material | None]:
    """Return the material that a variant gives each slot; None where it leaves that as it is."""
    given = {
        entry.material_slot_index: entry.material
        for entry in reversed(getattr(each.data, "gltf2_variant_mesh_data", ()))
        if any(pointer.variant.variant_idx == variant for pointer in entry.variants)
    }
    return [given.get(position) for position in range(len(each.material_slots))]


def used_slots(mesh: Mesh) -> list[int]:
    """Return the slots that have faces. The exporter makes a primitive of each, in this order."""
    slots = [0] * len(mesh.polygons)
    mesh.polygons.foreach_get("material_index", slots)
    return sorted(set(slots))
