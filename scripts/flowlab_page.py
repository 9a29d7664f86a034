"""The page that lists every behaviour of Flowlab's handbook. `make_docs.py` writes it."""

import json
import tomllib
from pathlib import Path

from flowgraph_core.formats.flowlab.behaviour_definition import BehaviourDefinition
from flowgraph_core.formats.flowlab.behaviours import BY_NAME
from flowgraph_core.formats.flowlab.choices import label_of
from flowgraph_core.formats.flowlab.pass_through import PASSES
from flowgraph_core.formats.flowlab.setting_parsers import normalised, options_of
from flowgraph_core.ops import REGISTRY
from flowgraph_core.runtime.operation import Setting

HANDBOOK: dict[str, dict[str, dict[str, str]]] = tomllib.loads(
    Path(__file__).with_name("flowlab_handbook.toml").read_text("utf-8")
)
"""By category and title: how far a behaviour runs if not fully, and what is inferred about it."""
DEFINITIONS = {normalised(name): each for name, each in BY_NAME.items()}
INTRODUCTION = """\
{running} of the {count} behaviours in Flowlab's handbook run here. See also [Flowlab](flowlab.md).

Their ports, and what they do, are documented, except as the last column says. A **type** is given
where a real copy shows it. For the others, the type and the names of the settings are inferred, and
you can [correct both](flowlab-choices.md).

| Runs | Means |
|---|---|
| Yes | It does what the handbook says |
| Partly | Blender cannot show all of it |
| Offline | It does what it would in a desktop browser that is offline and logged out |
| No | It keeps its links, sends nothing, and is reported |

A setting is followed by its default, or by its options with the default first. An input in italics
passes its value on even if the node's
[settings cannot be read](flowlab-choices.md#unknown-settings)."""


def page(generated: str) -> str:
    titles = [title for category in HANDBOOK.values() for title in category]
    running = sum(normalised(title) in DEFINITIONS for title in titles)
    introduction = INTRODUCTION.format(running=running, count=len(titles))
    lines = ["# Flowlab behaviours", "", generated, "", introduction]
    for category, entries in HANDBOOK.items():
        lines += ["", f"## {category}", ""]
        lines += ["| Behaviour | Runs | Type | Ports | Does | Settings | Inferred |"]
        lines += ["|---|---|---|---|---|---|---|"]
        lines += [f"| {' | '.join(_cells(*each))} |" for each in entries.items()]
    return "\n".join([*lines, ""])


def _cells(title: str, entry: dict[str, str]) -> list[str]:
    inferred = " ".join(entry.get("inferred", "").split())
    if (found := DEFINITIONS.get(normalised(title))) is None:
        return [title, "No", entry.get("type", "Inferred"), "", entry.get("does", ""), "", inferred]
    return [
        title,
        entry.get("runs", "Yes"),
        f"`{found.type}`" if found.type else "Inferred",
        _ports(found),
        REGISTRY[found.op].description,
        "; ".join(_setting(*each) for each in found.settings.items()),
        inferred,
    ]


def _ports(definition: BehaviourDefinition) -> str:
    inputs, outputs = definition.ports
    passes = PASSES.get(definition.name, {})
    marked = (f"*{name}*" if name in passes else name for name in inputs)
    return f"{', '.join(marked)} → {', '.join(outputs)}".strip() if inputs or outputs else ""


def _setting(name: str, setting: Setting) -> str:
    if options := options_of(setting):
        return f"`{name}` {' / '.join(options)}"
    is_empty = json.dumps(setting.default) in ("null", '""', "[]")
    return f"`{name}`" if is_empty else f"`{name}` {label_of(setting.default)}"
