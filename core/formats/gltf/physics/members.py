"""Reads what nodes share: shapes, materials, collision filters, and a joint's limits and drives."""

from collections.abc import Callable, Sequence
from math import inf
from typing import Any, TypeVar, cast

from ....diagnostics import Diagnostic, FlowgraphError, error, quote
from ....physics.bodies import COMBINE_ORDER, EVERY_GROUP, Combine, Filter
from ....physics.shapes import LARGEST, shape_fault
from ....scene.body_descriptions import implicit_shape
from ....scene.model import SceneModel
from ....scene.rigid_bodies import ImplicitShape, SceneDrive, SceneLimit, SceneMaterial, ShapeKind
from ....values import as_int
from ..document import Json, index_into, malformed, objects
from ..object_model import file_value
from ..properties import PHYSICS, SHAPES, PropertyTable
from .tables import DRIVE, LIMIT, MATERIAL, SHAPE_TABLES, SIGNED

_Member = TypeVar("_Member")
_Choice = TypeVar("_Choice", bound=str)
JointParts = tuple[tuple[SceneLimit, ...], tuple[SceneDrive, ...]]
MOST_SYSTEMS, MOST_JOINT_PARTS = 31, 24


class SharedMembers:
    """The members of the document's arrays. One that is faulty is reported, and is None."""

    def __init__(self, scene: SceneModel, root: Json, found: list[Diagnostic]) -> None:
        self._scene, self._root, self._found = scene, root, found
        self._systems: dict[str, int] = {}
        self.shapes = self._read(f"{SHAPES}/shapes", self._shape)
        self.materials = self._read(f"{PHYSICS}/physicsMaterials", self._material)
        self.filters = self._read(f"{PHYSICS}/collisionFilters", self._filter)
        self.joints = self._read(f"{PHYSICS}/physicsJoints", self._joint)

    def _read(self, path: str, read: Callable[[Json, str], _Member]) -> list[_Member | None]:
        members: list[_Member | None] = []
        for index, item in enumerate(objects(self._root, f"extensions/{path}")):
            try:
                members.append(read(item, f"/extensions/{path}/{index}"))
            except FlowgraphError as fault:
                self._found += fault.diagnostics
                members.append(None)
        return members

    def _shape(self, item: Json, at: str) -> ImplicitShape:
        kind: ShapeKind = choice(item, "type", list(SHAPE_TABLES), at)
        own = part(item, kind, at) or {}
        shape = ImplicitShape(kind, add_slots(self._scene, own, f"{at}/{kind}", SHAPE_TABLES[kind]))
        if fault := shape_fault(implicit_shape(shape, self._scene.initial)):
            raise error("bad-gltf", f"The {kind} cannot be simulated: {fault}.", f"{at}/{kind}")
        return shape

    def _material(self, item: Json, at: str) -> SceneMaterial:
        rules: list[Combine | None] = [
            choice(item, key, COMBINE_ORDER, at) if key in item else None
            for key in ("frictionCombine", "restitutionCombine")
        ]
        return SceneMaterial(add_slots(self._scene, item, at, MATERIAL), *rules)

    def _filter(self, item: Json, at: str) -> Filter:
        groups, wanted, unwanted = (
            self._groups(item[key], f"{at}/{key}") if key in item else None
            for key in ("collisionSystems", "collideWithSystems", "notCollideWithSystems")
        )
        mask = EVERY_GROUP if wanted is None else wanted
        return Filter(groups or EVERY_GROUP, mask & ~(unwanted or 0))

    def _groups(self, names: object, at: str) -> int:
        if not isinstance(names, list) or not all(isinstance(each, str) for each in names):
            raise malformed(at, "an array of names", names)
        bits = {self._systems.setdefault(name, len(self._systems)) for name in names}
        if max(bits, default=0) >= MOST_SYSTEMS:
            raise error("size-limit", f"There are more than {MOST_SYSTEMS} collision systems.", at)
        return sum(1 << bit for bit in bits)

    def _joint(self, item: Json, at: str) -> JointParts:
        limits, drives = objects(item, "limits", at), objects(item, "drives", at)
        if len(limits) + len(drives) > MOST_JOINT_PARTS:
            message = f"The joint has more than {MOST_JOINT_PARTS} limits and drives."
            raise error("size-limit", message, at)
        return (
            tuple(self._limit(each, f"{at}/limits/{i}") for i, each in enumerate(limits)),
            tuple(self._drive(each, f"{at}/drives/{i}") for i, each in enumerate(drives)),
        )

    def _limit(self, item: Json, at: str) -> SceneLimit:
        key = "linearAxes" if "linearAxes" in item else "angularAxes"
        listed, first = item.get(key), 0 if key == "linearAxes" else 3
        if not isinstance(listed, list) or not listed:
            raise malformed(f"{at}/{key}", "an array of axes", listed)
        axes = sorted({first + index_into(3, each, f"{at}/{key}") for each in listed})
        limit = SceneLimit(tuple(axes), add_slots(self._scene, item, at, LIMIT))
        low, high = (self._scene.initial[slot] for slot in limit.slots[:2])
        if low > high:
            raise error("bad-gltf", "The limit's minimum is above its maximum.", at)
        return limit

    def _drive(self, item: Json, at: str) -> SceneDrive:
        first = 3 * (choice(item, "type", ("linear", "angular"), at) == "angular")
        mode = choice(item, "mode", ("force", "acceleration"), at)
        axis = first + index_into(3, item.get("axis"), f"{at}/axis")
        return SceneDrive(axis, mode == "acceleration", add_slots(self._scene, item, at, DRIVE))


def part(owner: Json, key: str, at: str) -> Json | None:
    """Return an optional object, or raise FlowgraphError for anything else."""
    found = owner.get(key)
    if found is not None and not isinstance(found, dict):
        raise malformed(f"{at}/{key}", "an object", found)
    return found


def choice(owner: Json, key: str, options: Sequence[_Choice], at: str) -> _Choice:
    """Return a property that has one of some values, or raise FlowgraphError."""
    if owner.get(key) not in options:
        raise malformed(f"{at}/{key}", f"one of {quote(list(options))}", owner.get(key))
    return cast("_Choice", owner[key])


def member(members: Sequence[_Member | None], owner: Json, key: str, at: str) -> _Member | None:
    """Return the member that an optional index names. Raises FlowgraphError if there is none."""
    if key not in owner or as_int(owner[key]) == -1:
        return None
    return members[index_into(len(members), owner[key], f"{at}/{key}")]


def checked_value(owner: Json, key: str, type_: str, default: Any, at: str) -> Any:
    """Return a property that the engine can use, or raise FlowgraphError."""
    if key not in owner:
        return default
    value = file_value(type_, owner[key], f"{at}/{key}")
    numbers = value if isinstance(value, tuple) else (value,)
    least, most = -LARGEST if key in SIGNED else 0.0, LARGEST
    if (
        default in (-inf, inf)
        and len(numbers) == 1
        and abs(value) > LARGEST
        and value * default > 0
    ):
        return default  # Writers give the largest float for no bound.
    if not all(least <= each <= most for each in numbers):
        raise malformed(f"{at}/{key}", f"numbers from {least:g} to {most:g}", owner[key])
    return value


def add_slots(scene: SceneModel, owner: Json, at: str, table: PropertyTable) -> range:
    """Add a slot for each property of a table, in its order, and return the slots."""
    values = [checked_value(owner, key, *row, at) for key, row in table.items()]
    first = len(scene.initial)
    for (key, (type_, _)), value in zip(table.items(), values, strict=True):
        scene.add(f"{at}/{key}", type_, value, rotation=key == "inertiaOrientation")
    return range(first, len(scene.initial))
