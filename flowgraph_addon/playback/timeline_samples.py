"""What drivers, NLA strips and constraints give at each step of a run on the timeline.

Blender evaluates it ahead, on copies, so a step's value does not depend on the current frame.
What cannot be known ahead is left to a `SceneStepper`.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from math import ceil
from typing import NamedTuple

from bpy.types import ID, Object, Scene
from mathutils import Matrix

from ..bindings import fcurves
from ..bindings.binding import Binding
from ..bindings.fields import GONE, Field, FieldValue, OutlinerEye
from ..compiling.evaluation import SceneCopy, scene_copy
from ..scene_map import dependencies
from ..scene_map.coordinates import TRANSFORM
from .clock import Clock
from .scene_stepper import SceneStepper

AHEAD = 120
"""The fewest steps that are sampled at once."""
SIMULATED_MODIFIERS = ("CLOTH", "SOFT_BODY")


class UnknowableError(Exception):
    """A value cannot be evaluated ahead of the run."""


class WorldMatrix(NamedTuple):
    """The address of an object's world matrix."""

    block: Object
    without: tuple[str, ...] = ()
    """The names of the object's constraints that do not count."""


@dataclass
class SampleTable:
    """Some addresses that are evaluated together, and for each step their values."""

    columns: dict[Field | WorldMatrix, int]
    rows: list[list[FieldValue]] = field(default_factory=list)


class TimelineSamples:
    """The samples of one run. In Play the timeline stands still, so values are as they are."""

    def __init__(self, scene: Scene, step: float, on_timeline: bool) -> None:
        self._scene, self._clock, self._step = scene, Clock.of(scene), step
        self._on_timeline = on_timeline
        self.tables: list[SampleTable] = []
        self._table_of: dict[Field | WorldMatrix, SampleTable] = {}
        self._unknowable: set[Field | WorldMatrix] = set()
        self.stepper = SceneStepper(scene, on_timeline)
        self.played: Callable[[], set[ID]] = set
        """Returns the data-blocks that graphs may change. What reads those is unknowable."""

    @property
    def is_used(self) -> bool:
        """Whether Blender has evaluated anything for a run on the timeline."""
        return bool(self.tables) or (self._on_timeline and self.stepper.is_needed)

    def value_at(self, address: Field | OutlinerEye, frame: float) -> FieldValue:
        """Return a field's value at a step's frame."""
        if isinstance(address, Field) and (address in self._table_of or fcurves.is_driven(address)):
            try:
                return self._at(address, frame) if self._on_timeline else address.get()
            except UnknowableError:
                return address._replace(block=self.stepper.evaluated(address.block, frame)).get()
        return fcurves.value_at(address, frame)

    def matrix_at(self, address: WorldMatrix, frame: float) -> Matrix:
        """Return a world matrix at a step's frame. Raises UnknowableError."""
        if self._on_timeline:
            return Matrix(self._at(address, frame))
        if self._is_unknowable(WorldMatrix(address.block)):
            raise UnknowableError
        return address.block.matrix_world.copy()

    def is_simulated(self, each: ID) -> bool:
        """Whether Blender's own simulations may move or deform a data-block."""
        if not isinstance(each, Object):
            return False
        world = self._scene.rigidbody_world
        is_body = bool(each.rigid_body and world and world.enabled)
        return is_body or any(modifier.type in SIMULATED_MODIFIERS for modifier in each.modifiers)

    def add(self, addresses: Iterable[Field | WorldMatrix]) -> None:
        """Have those of some addresses that are new evaluated together."""
        table = SampleTable({})
        for each in addresses:
            if each in self._table_of or each in self._unknowable:
                continue
            if self._is_unknowable(each):
                self._unknowable.add(each)
            else:
                table.columns[each], self._table_of[each] = len(table.columns), table
        if table.columns:
            self.tables.append(table)

    def sample_until(self, frame: float) -> None:
        """Evaluate all addresses up to a frame."""
        for table in self.tables:
            count = ceil(self._clock.seconds(frame) / self._step) + 1
            table.rows += self._sample(table, range(len(table.rows), count))

    def is_outdated(self) -> bool:
        """Whether an edit has changed any of the samples."""
        try:
            return any(self._sample(t, range(len(t.rows))) != t.rows for t in self.tables)
        except GONE:
            return True

    def _at(self, address: Field | WorldMatrix, frame: float) -> FieldValue:
        self.add([address])
        if address in self._unknowable:
            raise UnknowableError
        table, step = self._table_of[address], round(self._clock.seconds(frame) / self._step)
        if step >= len(table.rows):
            table.rows += self._sample(table, range(len(table.rows), step + max(AHEAD, step // 2)))
        return table.rows[step][table.columns[address]]

    def _is_unknowable(self, address: Field | WorldMatrix) -> bool:
        """Whether an address depends on what a graph or a simulation does."""
        needed = dependencies.needed_by(_inputs(address))
        return any(each in self.played() or self.is_simulated(each) for each in needed)

    def _sample(self, table: SampleTable, steps: range) -> list[list[FieldValue]]:
        if not steps:
            return []
        needed, rows = dependencies.needed_by(each.block for each in table.columns), []
        with scene_copy(self._scene, needed, None) as copy:
            for each in table.columns:
                if isinstance(each, WorldMatrix):
                    copy.disable_constraints(each.block, each.without)
            for step in steps:
                copy.go_to(self._clock.frame(step * self._step))
                rows.append([_read(copy, each) for each in table.columns])
        return rows


def blocks_of(bindings: Iterable[Binding]) -> Iterator[ID]:
    """Yield the data-blocks of some bindings. An object counts only for its transform."""
    for each in (each for binding in bindings for each in binding.fields):
        if isinstance(each, Field) and (
            each.attribute in TRANSFORM or not isinstance(each.block, Object)
        ):
            yield each.block


def _read(copy: SceneCopy, address: Field | WorldMatrix) -> FieldValue:
    evaluated = copy.evaluated(address.block)
    if isinstance(address, WorldMatrix):
        return Field(evaluated, "matrix_world").get()
    return address._replace(block=evaluated).get()


def _inputs(address: Field | WorldMatrix) -> Iterator[ID]:
    """Yield the data-blocks that are read to evaluate an address."""
    block = address.block
    holder = address.owner().id_data if isinstance(address, Field) else block
    drivers = [curve for _, curve in dependencies.drivers_of(holder)]
    if isinstance(address, Field):
        path = address.owner().path_from_id(address.attribute)
        drivers = [curve for curve in drivers if curve.data_path == path]
    elif not address.without:
        yield block
    else:
        yield from filter(None, [block.parent])
        for each in dependencies.constraints_of(block):
            if each.name not in address.without:
                yield from (getattr(*target) for target in dependencies.target_fields(each))
    for curve in drivers:
        yield from (each for each in dependencies.driver_sources(curve) if each.id_type != "SCENE")
