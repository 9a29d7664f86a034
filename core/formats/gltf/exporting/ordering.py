"""Puts an exported file's arrays in the asset's order, and renumbers what points into them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from ..document import Json, dig
from ..properties import LIGHTS_PATH
from ..references import OWNER

POINTER = "extensions/KHR_animation_pointer"


class ForeignLink(NamedTuple):
    """A place where another add-on's extension holds an index."""

    path: tuple[str | None, ...]
    """The keys from an `extensions` object on. None stands for each item of an array."""
    collection: str


def array_at(root: Json, collection: str) -> list[Json]:
    *within, key = collection.split("/")[1:]
    for name in within:
        root = root.setdefault(name, {})
    items: list[Json] = root.setdefault(key, [])
    return items


def reorder(
    root: Json,
    collection: str,
    places: Sequence[int],
    twins: Mapping[int, int | None],
    foreign: Iterable[ForeignLink] = (),
) -> dict[int, int]:
    """Put the items at some indices first, and return the new index for each old one.

    The rest follow, but for `twins`, which give way to the item at another index, or just go.
    """
    items = array_at(root, collection)
    taken = {*places, *twins}
    order = [*places, *(index for index in range(len(items)) if index not in taken)]
    moved = {old: new for new, old in enumerate(order)}
    moved |= {twin: moved[kept] for twin, kept in twins.items() if kept is not None}
    paths = {each.path for each in foreign if each.collection == collection}
    users = {
        (id(owner), key): owner for owner, key in (*_users(root, collection), *_at(root, paths))
    }
    for (_, key), owner in users.items():
        if isinstance(owner.get(key), list):
            owner[key] = [moved[index] for index in owner[key]]
        elif key in owner:
            owner[key] = moved[owner[key]]
    for target in channel_targets(root):
        holder = dig(target, POINTER)
        if holder and (match := OWNER.match(holder["pointer"])) and match[1] == collection:
            rest = holder["pointer"][match.end() :]
            holder["pointer"] = f"{collection}/{moved[int(match[2])]}{rest}"
    items[:] = [items[each] for each in order]
    return moved


def channel_targets(root: Json) -> list[Json]:
    return [c["target"] for each in root.get("animations", ()) for c in each.get("channels", ())]


def _at(root: Json, paths: set[tuple[str | None, ...]]) -> Iterator[tuple[Json, str]]:
    """Yield each object that has the last key of a path, in any of the file's extensions."""
    primitives = [each for mesh in root.get("meshes", ()) for each in mesh["primitives"]]
    kinds = ("scenes", "nodes", "meshes", "materials", "skins", "cameras", "animations")
    owners = [root, *primitives, *(each for kind in kinds for each in root.get(kind, ()))]
    for path in paths:
        *keys, last = path if path[-1] else path[:-1]
        found: list[Any] = [each["extensions"] for each in owners if "extensions" in each]
        for key in keys:
            lists = (each for each in found if isinstance(each, list))
            found = (
                [dig(each, key) for each in found] if key else [x for each in lists for x in each]
            )
        yield from ((each, str(last)) for each in found if isinstance(each, dict))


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
