"""Puts an exported file's arrays in the asset's order, and renumbers what points into them."""

from collections.abc import Iterator, Mapping, Sequence

from ..document import Json, dig
from ..properties import LIGHTS_PATH
from ..references import OWNER

POINTER = "extensions/KHR_animation_pointer"


def array_at(root: Json, collection: str) -> list[Json]:
    *within, key = collection.split("/")[1:]
    for name in within:
        root = root.setdefault(name, {})
    items: list[Json] = root.setdefault(key, [])
    return items


def reorder(
    root: Json, collection: str, places: Sequence[int | Json], twins: Mapping[int, int | None] = {}
) -> dict[int, int]:
    """`places` has, for each of the first items, its present index or else a new item. The rest
    follow, but for `twins`, which give way to the item at another index, or just go.

    Returns the new indices.
    """
    items = array_at(root, collection)
    taken = {each for each in places if isinstance(each, int)} | twins.keys()
    order = [*places, *(index for index in range(len(items)) if index not in taken)]
    moved = {old: new for new, old in enumerate(order) if isinstance(old, int)}
    moved |= {twin: moved[kept] for twin, kept in twins.items() if kept is not None}
    for owner, key in list(_users(root, collection)):
        if isinstance(owner.get(key), list):
            owner[key] = [moved[index] for index in owner[key]]
        elif key in owner:
            owner[key] = moved[owner[key]]
    for target in channel_targets(root):
        holder = dig(target, POINTER)
        if holder and (match := OWNER.match(holder["pointer"])) and match[1] == collection:
            rest = holder["pointer"][match.end() :]
            holder["pointer"] = f"{collection}/{moved[int(match[2])]}{rest}"
    items[:] = [items[each] if isinstance(each, int) else each for each in order]
    return moved


def channel_targets(root: Json) -> list[Json]:
    return [c["target"] for each in root.get("animations", ()) for c in each.get("channels", ())]


def _users(root: Json, collection: str) -> Iterator[tuple[Json, str]]:
    """Each object that may hold indices into a collection, with the key."""
    nodes = root.get("nodes", ())
    if collection == "/nodes":
        yield from ((node, "children") for node in nodes)
        yield from ((scene, "nodes") for scene in root.get("scenes", ()))
        yield from ((skin, key) for skin in root.get("skins", ()) for key in ("joints", "skeleton"))
        yield from ((target, "node") for target in channel_targets(root))
    elif collection == "/materials":
        for primitive in (each for mesh in root.get("meshes", ()) for each in mesh["primitives"]):
            variants = dig(primitive, "extensions/KHR_materials_variants/mappings") or ()
            yield from ((owner, "material") for owner in (primitive, *variants))
    elif collection == f"/{LIGHTS_PATH}":
        yield from ((dig(node, "extensions/KHR_lights_punctual") or {}, "light") for node in nodes)
    else:
        key = {"/cameras": "camera", "/meshes": "mesh", "/skins": "skin"}[collection]
        yield from ((node, key) for node in nodes)
