"""Cases for `show`, `diff`, `page` and `attach`, and for the settings and baselines of `check`."""

import json
from contextlib import suppress
from copy import deepcopy
from functools import cache
from pathlib import Path
from random import Random

import flowgraph_core as fg
from flowgraph_core.check.baseline import Baseline
from flowgraph_core.check.checker import Options, check_file
from flowgraph_core.check.judging import Judge
from flowgraph_core.check.reports import REPORTS
from flowgraph_core.check.results import Result
from flowgraph_core.check.settings import ProjectSettings, SettingsError
from flowgraph_core.check.settings_file import read_settings
from flowgraph_core.formats.gltf.document import EXTENSION, Json

from .bodies import physics_scene
from .damage import TEXTS, damaged, spliced, words
from .graphs import babylon_graph, flowlab_graph, gltf_graph
from .using import EXAMPLES, command, saved

CHECKED = EXAMPLES / "coin_run.gltf"
SETTINGS = """fail-on = "warning"
min-coverage = 80
exclude = [ "build" , "**/*.tmp" ]
promote = [ "inferred-*" ]
timeout = 9.5
[[ rules ]]
paths = [ "**" , "../**/coin_run.gltf" ]
ignore = [ "repair-*" ]
effort = 0.5
scene = "room.glb"
[[ silence ]]
paths = [ "**" ]
code = "inferred-behaviour"
id = "fa100126"
reason = "Meant."
"""
TOML = ["1979-05-27", "07:32:00", "inf", "nan", "-1", "0x10", "true", "[]", "{}", "[[]]", "{a=1}"]
TOML += [*"[]{}=.,#\n\r'\"", "9" * 400, '"["', '"[z-a]"', '"/"', '"\\u0000"', f'"{"**a" * 40}b"']


def _gltf(r: Random) -> Json:
    """Return a .gltf with one or two graphs, whose nodes may have rigid bodies."""
    root = physics_scene(r, 0).json() if r.random() < 0.15 else gltf_graph(r).json()
    if r.random() < 0.2:
        graphs = gltf_graph(r).json()["extensions"][EXTENSION]["graphs"]
        root["extensions"][EXTENSION]["graphs"] += graphs
    return root


def _any_format(r: Random) -> tuple[Json, str]:
    """Return a file's JSON, and the pattern of the source that reads it."""
    make, name = r.choice(
        [(_gltf, "gltf")] * 3 + [(babylon_graph, "babylon"), (flowlab_graph, "flowlab")]
    )
    return make(r), f"formats/{name}/**/*.py"


def fuzz_show(r: Random, folder: Path) -> None:
    path = saved(damaged(r, *_any_format(r)), folder / "case.json")
    command("show", path)
    command("inspect", path)
    json.loads(command("inspect", path, "--format", "json")[1])
    json.loads(command("run", path, "--format", "json", "--seconds", "0.05", "--verbose")[1])


def fuzz_diff(r: Random, folder: Path) -> None:
    root, source = _any_format(r)
    old = saved(root, folder / "old.json")
    changed = _any_format(r)[0] if r.random() < 0.2 else damaged(r, deepcopy(root), source)
    new, scenario = saved(changed, folder / "new.json"), folder / "scenario.json"
    which = r.choice([[], [], ["--graph", "all"]])
    _, text = command("diff", *r.sample([old, new], 2), "-o", scenario, *which)
    assert old.read_bytes() != new.read_bytes() or "behave differently" not in text


def fuzz_page(r: Random, folder: Path) -> None:
    root = _gltf(r)
    (folder / "a b.png").write_bytes(b"\x89PNG")
    root["images"] = [{"uri": "a%20b.png"}, {"uri": r.choice(["data:,", "../a", *TEXTS])}]
    root["cameras"] = [{"type": "perspective", "perspective": {"yfov": 1, "znear": 0.1}}]
    root["nodes"].append({"name": "View", "camera": 0})
    del root["images"][r.choice([1, 1, 2]) :]
    graphs = root.pop("extensions")
    root = damaged(r, root, "page/*.py") | {"extensions": graphs}
    options = r.choice([[], ["--camera", "View"], [f"--title={r.choice(TEXTS)}"]])
    command("page", saved(root, folder / "case.gltf"), "-o", folder / "page.html", *options)


def fuzz_attach(r: Random, folder: Path) -> None:
    source = _gltf(r)
    target = deepcopy(source)
    del target["extensions"][EXTENSION]
    if r.random() < 0.3:  # As an optimiser leaves it.
        target["buffers"].append({"byteLength": 8})
        view = {"buffer": len(target["buffers"]) - 1, "byteLength": 8}
        target["bufferViews"].append(view | {"extensions": {"EXT_meshopt_compression": {}}})
    for root in r.choice([[target], [target], [source], [source, target]]):
        extensions = root.pop("extensions")
        damaged(r, root, "attach/*.py")
        root["extensions"] = extensions
    files = saved(source, folder / "source.gltf"), saved(target, folder / "target.gltf")
    if command("attach", *files, "-o", output := folder / "out.gltf")[0] == 0:
        assert fg.load(output, strict=True).errors == []


@cache
def _checked() -> Result:
    return check_file(str(CHECKED), Options(plays=False))


def _judge(
    r: Random, settings: ProjectSettings, baseline: Baseline | None, folder: Path, writes: bool
) -> None:
    """Apply settings and a baseline to the findings of a file in a folder, and report them."""
    result = deepcopy(_checked())
    result["path"] = path = str(folder / r.choice(["a.glb", "build/a.glb", "a" * 60]))
    settings.exclude.match(path)
    Judge(settings.silences, baseline, writes).judge(result, settings.for_file(path))
    "".join(r.choice(list(REPORTS.values()))([result])).encode()


def fuzz_settings(r: Random, folder: Path) -> None:
    keys = words("check/settings_file.py")
    pieces = [*TOML, *TOML, *keys, *map(json.dumps, [*TEXTS, *keys])]
    parts = spliced(r, SETTINGS.replace("\n", " \n ").split(" "), pieces)
    encoding = r.choice(["utf-8"] * 8 + ["utf-8-sig", "utf-16"])
    (path := folder / "flowgraph.toml").write_text(" ".join(parts), encoding)
    with suppress(SettingsError):
        _judge(r, read_settings(path), None, folder, writes=False)


def fuzz_baselines(r: Random, folder: Path) -> None:
    (path := folder / "baseline.json").unlink(missing_ok=True)
    (folder / "a.glb").touch()
    baseline = Baseline(path, may_be_missing=True)
    baseline.record(str(folder / "a.glb"), _checked()["diagnostics"][:3])
    baseline.save()
    root = json.loads(path.read_bytes())
    root["files"][r.choice([*TEXTS, "../a.glb", "/"])] = root["files"]["a.glb"][:1]
    saved(damaged(r, root, "check/baseline.py"), path)
    with suppress(SettingsError):
        baseline = Baseline(path, may_be_missing=False)
        settings = ProjectSettings()
        _judge(r, settings, baseline, folder, writes=r.random() < 0.5)
        baseline.save()
