"""Behaviours that load levels, restart the game, and save or load all of it."""

from math import floor

from ....graph import Usage
from ....runtime.steps import Step
from ....values import Value
from .. import limits
from ..behaviour_context import BehaviourContext
from ..behaviour_definition import Actions, behaviour
from ..game import NEW_GAME
from ..saved_values import slot_name
from ..setting_parsers import choice
from ..values import as_number, bounded
from .dates import WallClock
from .objects import VISIBILITY

NEXT, PREVIOUS, CURRENT, BY_INPUT, SELECTED = PICKS = (
    "next level",
    "previous level",
    "restart current",
    "use input value",
    "selected level",
)
HIDES = Usage(writes=(f"/nodes/*/{VISIBILITY}",))
SLOTS = range(1, limits.SAVE_SLOTS + 1)


@behaviour(
    "LoadLevel",
    "go, get > go, get",
    settings={"pickLevel": choice(*PICKS), "level": 1.0},
    subject=lambda c: f"level {c['level']:g}" if c["pickLevel"] == SELECTED else c["pickLevel"],
    usage=HIDES,
)
def load_level(context: BehaviourContext) -> Actions:
    """Has a level loaded when the next frame begins, or sends the number of the current one."""
    game, pick = context.game, context.config["pickLevel"]
    went, got = context.out("go"), context.out("get")
    count = len(game.level.levels.entries)

    def go(instance: int, value: Value) -> Step | None:
        if pick in (BY_INPUT, SELECTED):
            number = floor(
                bounded(as_number(value if pick == BY_INPUT else context.config["level"]))
            )
        else:
            number = game.loader.number + {NEXT: 1, PREVIOUS: -1, CURRENT: 0}[pick]
        if not 1 <= number <= count:
            what = f"could not load level {number}, since the game has {count}"
            context.node_context.warn("no-such-level", what)
            return None
        game.load_next(number)
        return went(instance, value) if pick in (CURRENT, SELECTED) else None

    return {"go": go, "get": lambda instance, _: got(instance, float(game.loader.number))}


@behaviour("RestartGame", "go > out", usage=HIDES)
def restart_game(context: BehaviourContext) -> Actions:
    """Has the first level loaded without any kept object. Globals and saved values stay."""
    return {"go": context.passing("out", lambda *_: context.game.load_next(NEW_GAME))}


@behaviour(
    "GameSave",
    "list, save, load, image, delete > all, saved, image, deleted",
    settings={"previewSize": None},
    usage=HIDES,
)
def game_save(context: BehaviourContext) -> Actions:
    """Saves the whole game in a numbered slot, which lasts between runs, or loads it."""
    game, n, storage = context.game, context.node_context, context.game.storage
    all_, saved, image, deleted = map(context.out, ("all", "saved", "image", "deleted"))
    clock = n.singleton(WallClock)
    storage.names.update(map(slot_name, SLOTS))

    def slot_of(value: Value) -> int:
        return floor(bounded(as_number(value)))

    def stamp(slot: int) -> float | None:
        """Return when a slot was saved, if it holds a game that can be loaded."""
        text = storage.get(slot_name(slot)) if slot in SLOTS else None
        if text is None:
            return None
        context.signals.spend(len(str(text)) // 8)
        if (found := game.saves.stamp_of(text)) is None:
            n.warn("stale-save", f"found slot {slot} damaged, or saved before the game was edited")
        return found

    def list_(instance: int, _value: Value) -> Step | None:
        return all_(instance, context.lists.new([stamp(each) or 0.0 for each in SLOTS], False))

    def save(instance: int, value: Value) -> Step | None:
        slot = max(SLOTS[0], min(slot_of(value), SLOTS[-1]))
        text = game.as_text(clock.stamp())
        context.signals.spend(4 * len(text))
        if len(text) > limits.SAVE_CHARACTERS:
            n.warn("level-limit", f"saved nothing: over {limits.SAVE_CHARACTERS:,} characters")
            return None
        storage.put(slot_name(slot), text, n.index)
        return saved(instance, float(slot))

    def load(_instance: int, value: Value) -> None:
        if stamp(slot := slot_of(value)) is not None:
            game.load_next(storage.get(slot_name(slot)))

    def preview(instance: int, value: Value) -> Step | None:
        return None if stamp(slot := slot_of(value)) is None else image(instance, float(slot))

    def delete(instance: int, value: Value) -> Step | None:
        if (slot := slot_of(value)) not in SLOTS:
            return None
        storage.put(slot_name(slot), None, n.index)
        return deleted(instance, float(slot))

    return {"list": list_, "save": save, "load": load, "image": preview, "delete": delete}
