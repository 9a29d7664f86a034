"""What a glTF file's JSON says about the things that a diagnostic concerns."""

import re
from typing import Any, NamedTuple

from ...runtime.operation import ADAPTERS
from ...values import as_int
from .document import EXTENSION, Json, dig, objects
from .properties import FLAGS, LIGHTS_PATH
from .read_only_properties import ROOT, value_at
from .repairs.graph_json import members, setting

IN_GRAPH = re.compile(rf"{ROOT}/graphs/(\d+)/(nodes|variables|events)/(\d+)")
IN_SCENE = re.compile(
    rf"/(nodes|materials|meshes|cameras|animations|{LIGHTS_PATH})/(\d{{1,10}})(?:/|\Z)"
)
PARAMETER = re.compile(r"/[\[{]([^/]+)[]}]")


class Subject(NamedTuple):
    """A scene object, variable or event that a diagnostic concerns."""

    pointer: str
    name: str | None


def unlisted_extensions(root: Json) -> list[str]:
    """Return the interactivity extensions that a file uses, but omits from `extensionsUsed`."""
    extension = dig(root, f"extensions/{EXTENSION}")
    if extension is None:
        return []
    names: list[Any] = [EXTENSION]
    for _, graph in members(extension, "graphs"):
        names += [each.get("extension") for _, each in members(graph, "declarations")]
    for node in objects(root, "nodes"):
        names += [name for name, _ in members(node, "extensions") if name in FLAGS.values()]
    used = root.get("extensionsUsed")
    listed = [*(used if isinstance(used, list) else ()), ADAPTERS]
    return list(dict.fromkeys(n for n in names if isinstance(n, str) and n not in listed))


def subjects(root: Json, location: str) -> list[Subject]:
    """Return the scene objects, variables and events that a place in the file is about."""
    found = IN_GRAPH.match(location)
    if found is None:
        pointers = _in_scene(location)
    elif found[2] == "nodes":
        pointers = _of_node(value_at(root, found[0]), f"{ROOT}/graphs/{found[1]}")
    else:
        pointers = [found[0]]
    items = ((pointer, value_at(root, pointer)) for pointer in dict.fromkeys(pointers))
    return [Subject(pointer, _name(item)) for pointer, item in items if isinstance(item, dict)]


def _of_node(node: object, graph: str) -> list[str]:
    if not isinstance(node, dict):
        return []
    inline = {
        name: item["value"][0]
        for name, item in members(node, "values")
        if isinstance(item.get("value"), list) and item["value"]
    }

    def argument(parameter: re.Match[str]) -> str:
        value = inline.get(parameter[1])
        return f"/{value.rpartition('/')[2] if isinstance(value, str) else as_int(value)}"

    several = dig(node, "configuration/variables/value")
    variables = [setting(node, "variable"), *(several[:8] if isinstance(several, list) else ())]
    return [
        *_in_scene(PARAMETER.sub(argument, str(setting(node, "pointer")))),
        *_in_scene(str(inline.get("animation"))),
        f"/nodes/{as_int(setting(node, 'nodeIndex'))}",
        f"{graph}/events/{as_int(setting(node, 'event'))}",
        *(f"{graph}/variables/{as_int(each)}" for each in variables),
    ]


def _in_scene(pointer: str) -> list[str]:
    found = IN_SCENE.match(pointer)
    return [found[0].rstrip("/")] if found else []


def _name(item: Json) -> str | None:
    return next((item[key] for key in ("name", "id") if isinstance(item.get(key), str)), None)
