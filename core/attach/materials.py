"""Finds the source's materials on the target's meshes, and parts those that have been merged."""

from collections import defaultdict
from collections.abc import Iterator
from copy import deepcopy
from functools import cache
from typing import NamedTuple

from ..diagnostics import Diagnostic
from ..formats.gltf.document import Json, dig
from ..formats.gltf.exporting.matches import MISSING
from ..formats.gltf.object_model import texture_infos
from ..formats.gltf.properties import COLLECTIONS, TEXTURE_TRANSFORM, TRANSFORM
from ..formats.gltf.read_only_properties import value_at
from ..formats.gltf.references import MATERIALS
from .binding import NameBinding
from .refusals import Remedy, refusal
from .scene_file import SceneFile, is_near

VARIANTS = "extensions/KHR_materials_variants/mappings"


class _Surface(NamedTuple):
    """One primitive of one of the target's nodes."""

    node: int
    rank: int
    material: int | None


def fit_materials(binding: NameBinding) -> list[Diagnostic]:
    """Give each material that the graphs name one of its own in the target. Returns refusals."""
    return list(_MaterialBinder(binding).run())


def _textures(material: Json) -> dict[str, Json]:
    return dict(texture_infos(material, ""))


def _in_variants(file: SceneFile) -> set[object]:
    primitives = (part for node in range(len(file.nodes)) for part in file.primitives(node))
    mappings = (each for part in primitives for each in dig(part, VARIANTS) or ())
    return {dig(each, "material") for each in mappings}


class _MaterialBinder:
    def __init__(self, binding: NameBinding) -> None:
        self._binding, self._source, self._target = binding, binding.source, binding.target
        self._own: list[Json] = self._source.root.get("materials", [])
        self._others: list[Json] = self._target.root.setdefault("materials", [])
        self._is_alike = cache(self._compare)
        self._owners: dict[_Surface, set[int | None]] = {}
        """The source's materials that each surface may have had."""
        self._unfound: set[int | None] = set()
        self._meshes: dict[tuple[int, int, int], int] = {}

    def run(self) -> Iterator[Diagnostic]:
        scene = self._binding.scene
        indices = scene.indices[MATERIALS] = [MISSING] * len(self._own)
        named = [each for each in range(len(indices)) if scene.names(MATERIALS, each)]
        if not named:
            return
        self._find_owners()
        owned, shown = defaultdict(list), defaultdict(list)
        for surface, owners in self._owners.items():
            shown[surface.material].append(surface)
            for owner in owners:
                owned[owner].append(surface)
        in_variants = _in_variants(self._source)
        # Those that no mesh has come last, so that they take no material from one that shows.
        for index in sorted(named, key=lambda each: not owned[each]):
            surfaces = owned[index]
            found = {each.material for each in surfaces} or self._by_name(index)
            other = found.pop() if len(found) == 1 else None
            is_shared = other in indices or len(shown[other]) > len(surfaces)
            what = None
            if index in self._unfound or (other is None and (surfaces or index in in_variants)):
                what = "has been removed or replaced"
            elif any(len(self._owners[each]) > 1 for each in surfaces) or (
                is_shared and index in in_variants
            ):
                what = "has been merged with another"
            elif other is None or (is_shared and not surfaces):
                indices[index] = self._add(index, _without_textures(self._own[index]))
            elif _textures(self._own[index]).keys() != _textures(self._others[other]).keys():
                what = "has other textures"
            elif is_shared:
                indices[index] = self._add(index, deepcopy(self._others[other]))
                for surface in surfaces:
                    self._assign(surface, indices[index])
                shown[other] = [each for each in shown[other] if index not in self._owners[each]]
            else:
                indices[index] = other
                if "name" in self._own[index]:  # It may have had that of its merged twin.
                    self._others[other]["name"] = self._own[index]["name"]
            label, location = self._source.label(MATERIALS, index), f"{MATERIALS}/{index}"
            if what:
                yield refusal(f"The {label} {what}.", Remedy.MATERIALS, location)
            elif not self._restore(index, indices[index]):
                what = f"The {label} has another texture transform."
                yield refusal(what, Remedy.TEXTURE_TRANSFORMS, location)

    def _find_owners(self) -> None:
        binding, target = self._binding, self._target
        lost = [each for node in binding.lost_meshes for each in self._materials_of(node)]
        strays = set(range(len(target.nodes)))
        found_lost: set[int | None] = set()
        for node, holders in binding.scene.contents.items():
            strays.difference_update(holders)
            own = self._materials_of(node)
            taken_in = lost if node in binding.grown_meshes else []
            found = self._match([*own, *taken_in], holders, is_whole=not taken_in)
            self._unfound.update(set(own) - found)
            found_lost.update(found.intersection(taken_in))
        found_lost |= self._match(lost, sorted(strays), is_whole=False)
        self._unfound.update(set(lost) - found_lost)
        # A mesh that only the target has follows the material whose name it has.
        by_name = defaultdict(set)
        for index, material in enumerate(self._own):
            by_name[str(material.get("name"))].add(index)
        for surface, owners in self._owners.items():
            name = value_at(target.root, f"{MATERIALS}/{surface.material}/name")
            if name and not owners and surface.node in strays:
                owners.update(by_name[str(name)])

    def _materials_of(self, node: int) -> list[int | None]:
        return [each.get("material") for each in self._source.primitives(node)]

    def _match(self, own: list[int | None], nodes: list[int], is_whole: bool) -> set[int | None]:
        """Note which of some materials each surface of some nodes has, and return those found.

        `is_whole` says that the nodes hold just the primitives which had those materials.
        """
        surfaces = [
            _Surface(node, rank, part.get("material"))
            for node in nodes
            for rank, part in enumerate(self._target.primitives(node))
        ]
        present = {each.material for each in surfaces}
        became = {each: self._candidates(each, present) for each in set(own)}
        if is_whole and len(became) == 1:
            became = {own[0]: present}
        owners = [{i for i, found in became.items() if s.material in found} for s in surfaces]
        is_paired = is_whole and len(own) == len(surfaces)
        if is_paired and all(index in each for index, each in zip(own, owners, strict=True)):
            owners = [{each} for each in own]
        self._owners.update(zip(surfaces, owners, strict=True))
        return set().union(*owners)

    def _candidates(self, index: int | None, present: set[int | None]) -> set[int | None]:
        """Return what a material may have become: those with its name, its values, or both."""
        if index is None:
            return present & {None}
        others, name = [each for each in present if each is not None], self._own[index].get("name")
        named = {each for each in others if name and self._others[each].get("name") == name}
        alike = {each for each in others if self._is_alike(index, each)}
        return {*((named & alike) or named or alike)}

    def _by_name(self, index: int) -> set[int | None]:
        return self._candidates(index, set(range(len(self._target.model.names[MATERIALS]))))

    def _compare(self, index: int, other: int) -> bool:
        own, theirs = self._own[index], self._others[other]
        return _textures(own).keys() == _textures(theirs).keys() and all(
            is_near(_value(own, path, default), _value(theirs, path, default))
            for path, (_, default) in COLLECTIONS["materials"].items()
            if path != "alphaCutoff"
        )

    def _add(self, index: int, material: Json) -> int:
        material.pop("name", None)
        name = self._own[index].get("name")
        self._others.append(material | ({"name": name} if name else {}))
        self._binding.restored.append(self._source.label(MATERIALS, index))
        return len(self._others) - 1

    def _assign(self, surface: _Surface, material: int) -> None:
        """Give a surface another material, in a copy of its mesh that shares the geometry."""
        node, meshes = self._target.nodes[surface.node], self._target.root["meshes"]
        key = node["mesh"], surface.rank, material
        if key not in self._meshes:
            self._meshes[key] = len(meshes)
            meshes.append(deepcopy(meshes[node["mesh"]]))
            meshes[-1]["primitives"][surface.rank]["material"] = material
        node["mesh"] = self._meshes[key]

    def _restore(self, index: int, other: int) -> bool:
        """Put back what had no effect before a graph ran. False if a used transform differs."""
        own, theirs, scene = self._own[index], self._others[other], self._binding.scene
        theirs.update({key: own[key] for key in ("alphaMode", "alphaCutoff") if key in own})
        for name, content in own.get("extensions", {}).items():
            prefix = f"{MATERIALS}/{index}/extensions/{name}/"
            if any(scene.asset.scene.pointers[slot].startswith(prefix) for slot in scene.used):
                theirs.setdefault("extensions", {}).setdefault(name, _without_textures(content))
        for path, info in _textures(theirs).items():
            at, stored = f"{MATERIALS}/{index}{path}/{TRANSFORM}", scene.asset.scene.stored
            found = {key: stored.get(f"{at}/{key}") for key in TEXTURE_TRANSFORM}
            if any(each and each.slot in scene.used for each in found.values()) and not all(
                is_near(
                    _value(dig(info, TRANSFORM), key, default),
                    _value(value_at(scene.source, at), key, default),
                )
                for key, (_, default) in TEXTURE_TRANSFORM.items()
            ):
                return False
        return True


def _value(owner: object, path: str, default: object) -> object:
    given = dig(owner, path)
    if isinstance(given, list):
        return tuple(map(float, given))
    return default if given is None else float(given)


def _without_textures(content: Json) -> Json:
    if not isinstance(content, dict):
        return content
    kept = ((key, part) for key, part in content.items() if not key.endswith("Texture"))
    return {key: _without_textures(part) for key, part in kept}
