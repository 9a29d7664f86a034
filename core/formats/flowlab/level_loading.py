"""Begins a level: decides which instances stay, and which are made anew."""

from collections.abc import Callable

from ...runtime.state import State
from ...values import Value
from .attachments import Attachments
from .bodies import Bodies
from .instances import Instances
from .level_list import BETWEEN_LEVELS, ON_RESTART


class LevelLoader:
    """Knows the current level, and loads another when the next frame begins."""

    def __init__(
        self, state: State, instances: Instances, bodies: Bodies, attachments: Attachments
    ) -> None:
        self._slots, self._instances = state.slots, instances
        self._bodies, self._attachments = bodies, attachments
        self._current: dict[None, int] = state.table("flowlab/level number")
        self._made: dict[int, None] = state.table("flowlab/kept")
        """The placed instances of kept types that have been made, and may be destroyed since."""
        self.tables: list[dict[Value, Value]] = [self._current, self._made]
        self.reset_slots: dict[int, Value] = {}
        """The slots that each load resets, with their initial values."""
        self.reset_tables: list[dict[Value, Value]] = []
        """The tables that each load empties, even of kept instances."""

    @property
    def number(self) -> int:
        """The current level, counted from 1."""
        return self._current.get(None, 1)

    def restart_game(self) -> None:
        """Load the first level, and keep no instance."""
        self._load(1, ())

    def load(self, number: int) -> set[int]:
        """Load a level, and return the instances that stay. For the current one, it restarts."""
        is_restart = number == self.number
        return self._load(number, (BETWEEN_LEVELS, ON_RESTART) if is_restart else (BETWEEN_LEVELS,))

    def _load(self, number: int, kept_resets: tuple[str, ...]) -> set[int]:
        instances, level = self._instances, self._instances.level
        is_kept = self._keeping(kept_resets)
        self._attachments.destroy_orphans()
        staying = {each for each in instances.types if is_kept(each)} - instances.destroyed.keys()
        made = set(filter(is_kept, self._made))
        new = [n for n in sorted(level.placed) if n not in made and level.levels.has(number, n)]
        self._current[None] = number
        self._made.clear()
        can_stay = self._keeping((BETWEEN_LEVELS, ON_RESTART))
        self._made.update(dict.fromkeys([*sorted(made), *filter(can_stay, new)]))
        for slot, value in self.reset_slots.items():
            self._slots[slot] = value
        for table in self.reset_tables:
            table.clear()
        self._bodies.reset(staying, level.levels.entries[number - 1].physics)
        instances.load(number, staying, new)
        return staying

    def _keeping(self, resets: tuple[str, ...]) -> Callable[[int], bool]:
        """Return a test of whether an instance is kept. An attached one is if its parent is."""
        instances, level = self._instances, self._instances.level

        def is_kept(instance: int) -> bool:
            top = self._attachments.root_of(instance)
            if top in instances.spawned:
                return level.types[instances.types[top]].reset in resets
            top = [each for each in instances.scene.ancestry(top) if each in level.placed][-1]
            return level.types[level.placed[top]].reset in resets

        return is_kept
