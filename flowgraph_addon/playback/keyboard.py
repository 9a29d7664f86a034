"""Blender's key events, as a browser would report them."""

from collections.abc import Iterable
from itertools import compress

from bpy.types import Event

from ...core.runtime.inputs import MODIFIERS
from .running_asset import RunningAsset

NUMBERS = ("ZERO", "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE")
CODES = {
    **{letter: f"Key{letter}" for letter in "ABCDEFGHIJKLMNOPQRSTUVWXYZ"},
    **{name: f"Digit{digit}" for digit, name in enumerate(NUMBERS)},
    **{f"NUMPAD_{digit}": f"Numpad{digit}" for digit in range(10)},
    **{f"F{number}": f"F{number}" for number in range(1, 25)},
    **{f"{way.upper()}_ARROW": f"Arrow{way}" for way in ("Left", "Right", "Up", "Down")},
    **{
        f"{side.upper()}_{name}": f"{code}{side}"
        for side in ("Left", "Right")
        for name, code in (
            ("SHIFT", "Shift"),
            ("CTRL", "Control"),
            ("ALT", "Alt"),
            ("BRACKET", "Bracket"),
        )
    },
    **{name.upper(): name for name in ("Space", "Tab", "Home", "End", "Insert", "Comma", "Period")},
    **{name.upper(): name for name in ("Minus", "Equal", "Slash", "Quote", "Pause")},
    "OSKEY": "MetaLeft",
    "RET": "Enter",
    "BACK_SPACE": "Backspace",
    "DEL": "Delete",
    "PAGE_UP": "PageUp",
    "PAGE_DOWN": "PageDown",
    "SEMI_COLON": "Semicolon",
    "ACCENT_GRAVE": "Backquote",
    "BACK_SLASH": "Backslash",
    "NUMPAD_ENTER": "NumpadEnter",
    "NUMPAD_PLUS": "NumpadAdd",
    "NUMPAD_MINUS": "NumpadSubtract",
    "NUMPAD_ASTERIX": "NumpadMultiply",
    "NUMPAD_SLASH": "NumpadDivide",
    "NUMPAD_PERIOD": "NumpadDecimal",
}
"""By Blender's type of event. Esc is not among them, as it stops Play."""


class Keyboard:
    """Passes keys to the graphs that listen for them, and remembers which are down."""

    def __init__(self) -> None:
        self._held: dict[str, list[RunningAsset]] = {}
        """By code, the assets that were told that it is down."""

    def take(self, event: Event, assets: Iterable[RunningAsset]) -> bool:
        """Pass a press or release on, and return whether a graph uses it.

        A release goes to the assets that were given the press.
        """
        code, flags = CODES[event.type], (event.shift, event.ctrl, event.alt, event.oskey)
        held = list(compress(MODIFIERS, flags))
        if event.value == "RELEASE":
            listeners = self._held.pop(code, [])
            for running in listeners:
                running.player.key_up(code, modifiers=held)
            return bool(listeners)
        is_repeat = code in self._held
        listeners = self._held.get(code) or [
            each for each in assets if each.player.wants("key", code)
        ]
        for running in listeners:
            self._held[code] = listeners
            if not (is_repeat and running.is_held):  # Repeats would pile up behind a breakpoint.
                running.player.key_down(code, event.unicode or None, is_repeat, held)
        return bool(listeners)

    def release_all(self) -> None:
        """Release every key that is down, for a window that loses the focus."""
        for code, listeners in self._held.items():
            for running in listeners:
                running.player.key_up(code)
        self._held.clear()
