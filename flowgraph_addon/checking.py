"""`check` inside Blender: what it does anywhere, and then what Blender cannot show."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import bpy

from ..core import Diagnostic, FlowgraphError
from ..core.check import checker
from ..core.check.checker import Check, Options, is_blend
from ..core.check.results import Result, finding, result
from ..core.formats.gltf import parse_document
from ..core.formats.gltf.document import EXTENSION
from ..core.formats.gltf.editing.files import finished
from ..core.formats.gltf.subjects import unlisted_extensions
from .bindings import authored_values
from .compiling import actions
from .playback import camera, current_session
from .playback.clock import Clock
from .playback.running_asset import RunningAsset
from .storage import drafts
from .storage.stored import assets_in

operators: Any = bpy.ops


def check_file(path: str, options: Options) -> Result:
    """For a worker process: this replaces the open file."""
    if not is_blend(path):
        return checker.check_file(path, options, then=partial(_import_and_show, path))
    try:
        return _check_blend(path, options)
    except FlowgraphError as fault:
        return result(path, *fault.diagnostics)


def check_asset(collection: Any, scene: Any, options: Options) -> Result:
    """An asset in the open file. The scene is left as authored."""
    stored = collection.flowgraph
    try:
        stored.load_source()
        document = parse_document(actions.animated_source(stored, scene).encode())
        for index in (record.graph for record in stored.drafts):
            graph = finished(drafts.open_draft(stored, index))
            document.json["extensions"][EXTENSION]["graphs"][index] = graph
    except FlowgraphError as fault:
        return result(collection.name, *fault.diagnostics)
    if stored.drafts:
        document.json["extensionsUsed"] = [
            *document.json.get("extensionsUsed", ()),
            *unlisted_extensions(document.json),
        ]
    check = Check(collection.name, document)
    if options.plays:
        check.play(options.seed, {take.name: take.scenario for take in stored.takes})
        _show(check, collection, scene)
    return check.result


def _import_and_show(path: str, check: Check) -> None:
    if check.exercises and not path.lower().endswith(".json"):
        operators.wm.read_homefile(use_empty=True, use_factory_startup=True)
        try:
            operators.import_scene.gltf(filepath=_absolute(path))
        except RuntimeError as why:
            check.add([_failure(why)])
        for collection in assets_in(bpy.context.scene):
            _show(check, collection, bpy.context.scene)


def _check_blend(path: str, options: Options) -> Result:
    try:
        operators.wm.open_mainfile(filepath=_absolute(path), load_ui=False, use_scripts=False)
    except RuntimeError as why:
        return result(path, _failure(why))
    whole = result(path)
    homes = {each: scene for scene in reversed(bpy.data.scenes[:]) for each in assets_in(scene)}
    for collection, scene in homes.items():
        part = check_asset(collection, scene, options)
        for found in part["diagnostics"]:
            found["asset"] = collection.name
        whole["diagnostics"] += part["diagnostics"]
        whole["tests"] += part["tests"]
        whole["exercised"] += part["exercised"]
    if not homes:
        whole["diagnostics"] = [finding(Diagnostic("no-graph", "info", "No scene has a graph."))]
    return whole


def _show(check: Check, collection: Any, scene: Any) -> None:
    current_session.end()
    for scenario in check.exercises.values():
        try:
            check.add(_unshown(RunningAsset(collection, scene, scenario), Clock.of(scene)))
        finally:
            authored_values.restore_all()


def _unshown(running: RunningAsset, clock: Clock) -> Iterator[Diagnostic]:
    """Play the exercise again, this time into Blender's data."""
    player = running.player
    while player.frame < running.last_frame and not player.stopped:
        frame = clock.frame(player.state.frame * running.step)
        running.advance(frame, camera.from_scene(running, frame) if running.wants_camera else None)
        running.show()
    yield from running.sync.diagnostics.values()


def _absolute(path: str) -> str:
    """Blender would go by $PWD, which a calling program need not have kept up to date."""
    return str(Path(path).absolute())


def _failure(why: RuntimeError) -> Diagnostic:
    """Blender's message may be a whole traceback, of which the cause comes last."""
    lines = [line for line in str(why).splitlines() if line and not line.startswith("Location:")]
    return Diagnostic("import-failed", "error", f"Blender said: {lines[-1] if lines else why}")
