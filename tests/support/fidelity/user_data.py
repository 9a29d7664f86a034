"""A record of the user's data and of what the add-on stores, to prove that nothing changed it."""

import bpy
from bpy.types import ID

KINDS = ("objects", "meshes", "curves", "armatures", "shape_keys", "materials", "images", "lights")
KINDS += ("cameras", "actions", "collections", "node_groups", "scenes", "texts")
DERIVED = {"rna_type", "original", "tag", "dimensions", "use_extra_user", "use_nodes", "pixels"}
DERIVED |= {"matrix", "matrix_world", "matrix_local", "matrix_basis", "is_valid", "is_runtime_data"}
DERIVED |= {"texspace_location", "texspace_size"}
PARTS = {"pose", "bones", "constraints", "modifiers", "material_slots", "materials", "key_blocks"}
PARTS |= {"animation_data", "nla_tracks", "strips", "drivers", "driver", "variables", "targets"}
PARTS |= {"layers", "channelbags", "fcurves", "keyframe_points", "vertex_groups", "objects"}
PARTS |= {"children", "node_tree", "nodes", "links", "inputs", "outputs", "vertices", "data"}
"""The structs and lists to look into, besides the add-on's own."""
ONLY = {
    bpy.types.NodeSocketStandard: ("default_value",),
    bpy.types.NodeLink: ("from_socket", "to_socket", "is_muted"),
    bpy.types.Keyframe: ("co", "handle_left", "handle_right", "interpolation"),
    bpy.types.MeshVertex: ("co",),
}
"""Of these numerous structs, only some properties are recorded."""


def record():
    """Return every value by its path."""
    values, names = {}, {}

    def visit(path, struct):
        if type(struct) not in names:
            names[type(struct)] = _names(struct)
        for name in names[type(struct)]:
            note(f"{path}.{name}", getattr(struct, name, None), name in PARTS, struct)

    def note(path, value, is_part, owner):
        if isinstance(value, bpy.types.bpy_prop_collection):
            values[path] = len(value)
            for place, item in enumerate(value):
                note(f"{path}[{place}]", item, is_part, owner)
        elif isinstance(value, ID) and not value.is_embedded_data:
            values[path] = value.name_full
        elif not isinstance(value, bpy.types.bpy_struct):
            values[path] = _plain(value)
        elif is_part or isinstance(value, bpy.types.PropertyGroup):
            visit(path, value)
        elif isinstance(value, bpy.types.NodeSocket):
            values[path] = value.node.name, value.identifier
        else:
            values[path] = getattr(value, "name", "")

    for kind in KINDS:
        for block in getattr(bpy.data, kind):
            if block.users or kind != "meshes":
                visit(f"{kind}[{block.name_full}]", block)
    for each in bpy.context.view_layer.objects:
        values[f"objects[{each.name_full}] in the view layer"] = each.hide_get(), each.select_get()
    return values


def _names(struct):
    for kind, names in ONLY.items():
        if isinstance(struct, kind):
            return names
    is_ours = isinstance(struct, bpy.types.PropertyGroup)
    return [
        each.identifier
        for each in struct.bl_rna.properties
        if each.identifier not in DERIVED
        and (each.identifier, type(struct)) != ("children", bpy.types.Bone)
        and (
            is_ours
            or each.identifier in PARTS
            or each.identifier.startswith("flowgraph")
            or not (each.is_readonly or each.is_runtime or each.type == "COLLECTION")
        )
    ]


def _plain(value):
    if isinstance(value, set):
        return sorted(value)
    if isinstance(value, str | bytes) or not hasattr(value, "__len__"):
        return "NaN" if value != value else value
    return [_plain(each) for each in value]


def assert_unchanged(before, what):
    after = record()
    changes = [
        f"{path} from {before.get(path, 'nothing')!s:.80} to {after.get(path, 'nothing')!s:.80}"
        for path in sorted(before.keys() | after.keys())
        if before.get(path, ...) != after.get(path, ...)
    ]
    assert not changes, f"{what} changes the user's data: {'; '.join(changes[:3])}"
