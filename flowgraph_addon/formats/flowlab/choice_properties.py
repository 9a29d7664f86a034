"""The selected node's behaviour and settings, as properties.

They keep nothing themselves. They read and write the choices of the stored level.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from contextlib import suppress
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, PointerProperty, StringProperty
from bpy.types import Context, PropertyGroup, Scene

from ....core import FlowgraphError
from ....core.diagnostics import printable
from ....core.json_text import parse_json
from ....core.runtime.operation import title_of
from ...playback import viewport
from . import chosen_node, levels

if TYPE_CHECKING:
    from ....core.formats.flowlab.choices import Choices
    from ....core.formats.flowlab.node_choice import NodeChoice

MOST_SETTINGS, MOST_KEYS = 24, 64
COLUMN = 16
"""How many behaviours a column of the menu has."""
UNCHOSEN, NOT_RUN, NO_KEY = "UNCHOSEN", "NONE", "NO_KEY"
Item = tuple[str, str, str, int]
SUGGESTIONS: dict[str, Callable[[Scene], list[str]]] = {
    "objectType": lambda s: sorted({levels.playing_type(s, each) for each in s.objects} - {""}),
    "objectName": lambda scene: [each.name for each in scene.objects],
    "animation": lambda _: [each.name for each in bpy.data.actions],
    "sound": lambda _: [each.name for each in bpy.data.sounds],
}
"""For the settings that name something in the file: all that they could name."""


def store(scene: Scene, choices: Choices) -> None:
    """Replace the choices of a scene's level."""
    from ....core.formats.flowlab.choices import choices_json

    viewport.stop_if_playing()
    levels.change_choices(scene, choices_json(choices))


def label_for(setting: str) -> str:
    """Return a setting's name in words."""
    return re.sub("(?<=[a-z])(?=[A-Z])", " ", setting.strip("_")).title()


@lru_cache(maxsize=256)
def _kept(*items: Item) -> list[Item]:
    """Return an enum's items. Blender needs Python to keep their strings."""
    return list(items)


def _number_of(items: list[Item], identifier: object) -> int:
    return next((each[3] for each in items if each[0] and each[0] == identifier), 0)


def _identifier_of(items: list[Item], number: int) -> str:
    return next(each[0] for each in items if each[0] and each[3] == number)


def _scene_of(group: PropertyGroup) -> Scene:
    assert isinstance(group.id_data, Scene)
    return group.id_data


def _setting(row: PropertyGroup) -> tuple[NodeChoice, str] | None:
    """Return the selected node, and the setting that a row stands for."""
    node, index = chosen_node.selected(_scene_of(row)), int(row.path_from_id().rpartition("_")[2])
    return (node, [*node.settings][index]) if node and index < len(node.settings) else None


def _value(row: PropertyGroup) -> Any:
    found = _setting(row)
    return found[0].value_of(found[1])[0] if found else None


def _set_value(row: PropertyGroup, value: object) -> None:
    if found := _setting(row):
        store(_scene_of(row), found[0].with_value(found[1], value))


def _text(row: PropertyGroup) -> str:
    from ....core.formats.flowlab.choices import label_of

    return "" if (value := _value(row)) is None else printable(label_of(value))


def _set_text(row: PropertyGroup, text: str) -> None:
    """Set a text. For a setting that need not be one, it may be a number or a list in JSON."""
    found, value = _setting(row), text or None
    if found and isinstance(found[0].settings[found[1]].default, str):
        value = text
    elif re.match(r"[-\d[]", text):
        with suppress(FlowgraphError):
            value = parse_json(text)
    _set_value(row, value)


def _suggestions(row: PropertyGroup, _context: Context, _text: str = "") -> list[str]:
    found = _setting(row)
    return SUGGESTIONS[found[1]](_scene_of(row)) if found and found[1] in SUGGESTIONS else []


def _options(row: PropertyGroup, _context: Context | None = None) -> list[Item]:
    from ....core.formats.flowlab.setting_parsers import options_of

    found = _setting(row)
    options = options_of(found[0].settings[found[1]]) if found else ()
    about = "Have the setting mean this"
    return _kept(*((each, each[0].upper() + each[1:], about, i) for i, each in enumerate(options)))


def _keys(row: PropertyGroup) -> list[str]:
    """Return the keys that a setting can be read from, after an empty text for none."""
    found = _setting(row)
    own = [*[*found[0].keys][:MOST_KEYS], found[0].key_of(found[1])] if found else []
    return list(dict.fromkeys(["", *own]))


def _key_items(row: PropertyGroup, _context: Context | None = None) -> list[Item]:
    about = "Take each node's own value of this key"
    keys = ((printable(key), printable(key), about, i) for i, key in enumerate(_keys(row)) if i)
    return _kept((NO_KEY, "No Key", "Give every node of this type the same value", 0), *keys)


def _key(row: PropertyGroup) -> int:
    found = _setting(row)
    return _keys(row).index(found[0].key_of(found[1])) if found else 0


def _set_key(row: PropertyGroup, number: int) -> None:
    if found := _setting(row):
        store(_scene_of(row), found[0].with_key(found[1], _keys(row)[number]))


VALUE: dict[str, Any] = {
    "name": "Value",
    "description": "What the key's value means. Without the key, the value for this type of node",
    "options": set(),
}


class FlowlabSetting(PropertyGroup):
    """One setting of the selected node. Of its values, the one of the setting's kind is shown."""

    __annotations__ = {
        "key": EnumProperty(
            name="Key",
            description="The node's key that holds this setting",
            items=_key_items,
            get=_key,
            set=_set_key,
            options=set(),
        ),
        "flag": BoolProperty(get=lambda row: bool(_value(row)), set=_set_value, **VALUE),
        "number": FloatProperty(
            get=lambda row: value if isinstance(value := _value(row), float) else 0.0,
            set=lambda row, value: _set_value(row, float(f"{value:.7g}")),
            step=100,
            **VALUE,
        ),
        "text": StringProperty(get=_text, set=_set_text, **VALUE),
        "target": StringProperty(get=_text, set=_set_text, search=_suggestions, **VALUE),
        "option": EnumProperty(
            items=_options,
            get=lambda row: _number_of(_options(row), _value(row)),
            set=lambda row, number: _set_value(row, _identifier_of(_options(row), number)),
            **VALUE,
        ),
    }


def _behaviours(group: PropertyGroup, _context: Context | None = None) -> list[Item]:
    """Return the choices of behaviour, first those that have as many ports as the node."""
    from ....core.formats.flowlab.choices import choosable
    from ....core.ops import REGISTRY

    node = chosen_node.selected(_scene_of(group))
    guess = f"{title_of(node.guess.op)} (Guessed)" if node and node.guess else "Not Recognised"
    items = [
        (name, title_of(op := f"flowlab/{name}"), REGISTRY[op].description.rstrip("."), number)
        for number, name in enumerate(choosable(), 2)
    ]
    fitting = [each for each in items if node and each[0] in node.fitting]
    others = [each for each in items if each not in fitting]
    columns = [others[start : start + COLUMN] for start in range(0, len(others), COLUMN)]
    return _kept(
        ("", "Same Ports", "", 0),
        (UNCHOSEN, guess, "Make no choice for this type of node", 0),
        (NOT_RUN, "Do Not Run", "Have this type of node keep its links, and send nothing", 1),
        *fitting,
        *(each for column in columns for each in (("", "Other Ports", "", 0), *column)),
    )


def _behaviour(group: PropertyGroup) -> int:
    node = chosen_node.selected(_scene_of(group))
    name = (node.chosen.behaviour or NOT_RUN) if node and node.chosen else UNCHOSEN
    return _number_of(_behaviours(group), name)


def _set_behaviour(group: PropertyGroup, number: int) -> None:
    node, name = chosen_node.selected(_scene_of(group)), _identifier_of(_behaviours(group), number)
    if node and not node.is_known:
        store(_scene_of(group), node.with_behaviour({UNCHOSEN: None, NOT_RUN: ""}.get(name, name)))


class FlowlabChoice(PropertyGroup):
    """`scene.flowgraph_choice`: the behaviour and the settings of the editor's active node."""

    __annotations__ = {
        "behaviour": EnumProperty(
            name="Behaviour",
            description="What every node of this type is",
            items=_behaviours,
            get=_behaviour,
            set=_set_behaviour,
            options=set(),
        ),
        **{
            f"setting_{i}": PointerProperty(type=FlowlabSetting, description="One of its settings")
            for i in range(MOST_SETTINGS)
        },
    }


def properties() -> list[tuple[type, str, object]]:
    """Return the owner, name and definition of the property that the panel shows."""
    about = "What the editor's active Flowlab node is"
    return [(Scene, "flowgraph_choice", PointerProperty(type=FlowlabChoice, description=about))]


CLASSES = (FlowlabSetting, FlowlabChoice)
