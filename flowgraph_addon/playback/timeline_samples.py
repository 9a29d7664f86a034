"""What drivers, NLA strips and constraints give at each step of a run on the timeline.

Blender evaluates it ahead, on copies, so a step's value does not depend on the current frame.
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

AHEAD = 120
"""The fewest steps that are sampled at once."""


class UnknowableError(Exception):
    """A value cannot be evaluated ahead of the run. The argument names the cause."""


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
        self._unknowable: dict[Field | WorldMatrix, str] = {}
        self.played: Callable[[], set[ID]] = set
        """Returns the data-blocks that graphs may change. What reads those is unknowable."""

    def value_at(self, address: Field | OutlinerEye, frame: float) -> FieldValue:
        """Return a field's value at a step's frame. Raises UnknowableError."""
        if isinstance(address, Field) and (address in self._table_of or fcurves.is_driven(address)):
            return self._at(address, frame) if self._on_timeline else address.get()
        return fcurves.value_at(address, frame)

    def matrix_at(self, address: WorldMatrix, frame: float) -> Matrix:
        """Return a world matrix at a step's frame. Raises UnknowableError."""
        if self._on_timeline:
            return Matrix(self._at(address, frame))
        if cause := self._obstacle(WorldMatrix(address.block)):
            raise UnknowableError(cause)
        return address.block.matrix_world.copy()

    def add(self, addresses: Iterable[Field | WorldMatrix]) -> None:
        """Have those of some addresses that are new evaluated together."""
        table = SampleTable({})
        for each in addresses:
            if each in self._table_of or each in self._unknowable:
                continue
            if cause := self._obstacle(each):
                self._unknowable[each] = cause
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
        if cause := self._unknowable.get(address):
            raise UnknowableError(cause)
        table, step = self._table_of[address], round(self._clock.seconds(frame) / self._step)
        if step >= len(table.rows):
            table.rows += self._sample(table, range(len(table.rows), step + max(AHEAD, step // 2)))
        return table.rows[step][table.columns[address]]

    def _obstacle(self, address: Field | WorldMatrix) -> str | None:
        """Return why an address cannot be evaluated ahead, if it cannot."""
        name = address.block.name
        for each in dependencies.needed_by(_inputs(address)):
            if each in self.played():
                return f"{name}, which depends on what a graph does to {each.name}"
            body = each.rigid_body if isinstance(each, Object) else None
            if body and body.type == "ACTIVE" and not body.kinematic:
                return f"{name}, which depends on the rigid body {each.name}"
        return None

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
    drivers = [curve for _, curve in dependencies.drivers_of(block)]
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
