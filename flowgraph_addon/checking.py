"""`check` inside Blender: what it does anywhere, and then what Blender cannot show."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Scene

from ..core import ALL_GRAPHS, Diagnostic, FlowgraphError
from ..core.check import checker
from ..core.check.checker import Check, Options, is_blend
from ..core.check.results import Result, finding, result
from ..core.formats.gltf import parse_document
from ..core.formats.gltf.document import EXTENSION
from ..core.formats.gltf.subjects import unlisted_extensions
from ..core.graph import NodeSource
from .bindings import authored_values
from .compiling.drawn_parts import drawing_nodes
from .compiling.program_sources import ProgramSource, sources_in
from .compiling.scopes import Scopes
from .playback import camera, current_session
from .playback.clock import Clock
from .playback.running_asset import RunningAsset
from .playback.scene_setup import set_up
from .playback.session import start_run
from .scene_map.blocks import Blocks

operators: Any = bpy.ops


def check_file(path: str, options: Options) -> Result:
    """Check a .blend or an asset file. This replaces the open file, so it is for a worker."""
    if not is_blend(path):
        return checker.check_file(path, options, then=partial(_import_and_replay, path))
    try:
        return _check_blend(path, options)
    except FlowgraphError as fault:
        return result(path, *fault.diagnostics)


def check_source(source: ProgramSource, scene: Scene, options: Options) -> Result:
    """Check an asset or the behaviours in the open file. The scene is left as authored."""
    current_session.end()
    sources: dict[int, list[NodeSource]] = {}
    try:
        program = current_session.program_of(source, scene)
        document = parse_document(program.text.encode())
        for index, compiled in program.compiled_graphs.items():
            if compiled.errors:
                raise FlowgraphError(*compiled.errors)
            extension = document.json.setdefault("extensions", {}).setdefault(EXTENSION, {})
            graph, sources[index] = compiled.to_json_with_sources(program.model)
            extension.setdefault("graphs", [])[index : index + 1] = [graph]
    except FlowgraphError as fault:
        return result(source.name, *fault.diagnostics)
    if program.compiled_graphs:
        listed = document.json.get("extensionsUsed", ())
        document.json["extensionsUsed"] = [*listed, *unlisted_extensions(document.json)]
    together = options.all_graphs or program.graph_index == ALL_GRAPHS
    drawn_by = drawing_nodes(program.scene_map, Blocks()) if sources else {}
    check = Check(source.name, document, (), options.effort, sources, together, drawn_by)
    check.add(
        each for compiled in program.compiled_graphs.values() for each in compiled.diagnostics
    )
    if options.plays:
        check.play(options.seed, {take.name: take.scenario for take in source.takes(scene).takes})
        _replay_in_scene(check, source, scene)
    return check.result


def _import_and_replay(path: str, check: Check) -> None:
    """Import a file into an empty scene, and add what Blender cannot show of its trial runs."""
    if check.exercises and not (path.lower().endswith(".json") or check.has_only_bounds):
        operators.wm.read_homefile(use_empty=True, use_factory_startup=True)
        try:
            operators.import_scene.gltf(filepath=_absolute(path))
        except RuntimeError as why:
            check.add([_failure(why)])
        assert bpy.context.scene
        for source in sources_in(bpy.context.scene):
            _replay_in_scene(check, source, bpy.context.scene)


def _check_blend(path: str, options: Options) -> Result:
    """Open a .blend, and check each program of its scenes."""
    try:
        operators.wm.open_mainfile(filepath=_absolute(path), load_ui=False, use_scripts=False)
    except RuntimeError as why:
        return result(path, _failure(why))
    whole = result(path)
    scenes = reversed(bpy.data.scenes[:])
    homes = {each.uid: (each, scene) for scene in scenes for each in sources_in(scene)}
    for source, scene in homes.values():
        part = check_source(source, scene, options)
        for found in part["diagnostics"]:
            found["asset"] = source.holder.name
        whole["diagnostics"] += part["diagnostics"]
        whole["tests"] += part["tests"]
        whole["exercised"] += part["exercised"]
    if not homes:
        whole["diagnostics"] = [finding(Diagnostic("no-graph", "info", "No scene has a graph."))]
    return whole


def _replay_in_scene(check: Check, source: ProgramSource, scene: Scene) -> None:
    """Add what Blender cannot show of the trial runs."""
    current_session.end()
    for scenario in check.exercises.values():
        try:
            running = start_run(source, Scopes(scene), scenario)
            running.bind(*set_up(scene, [running]))
            running.samples.played = set(running.played_blocks()).copy
            check.add([*running.program.warnings, *_binding_diagnostics(running, Clock.of(scene))])
        finally:
            authored_values.restore_all()


def _binding_diagnostics(running: RunningAsset, clock: Clock) -> Iterator[Diagnostic]:
    """Play a trial run into Blender's data, and yield what could not be shown."""
    player = running.player
    while player.frame < running.last_frame and not player.stopped:
        frame = clock.frame(player.state.frame * running.step)
        for given in running.recorded_inputs():
            player.give(given)
        running.open_step(frame, camera.from_scene)
        running.finish_step()
        running.show()
    yield from running.sync.diagnostics.values()


def _absolute(path: str) -> str:
    """Return an absolute path. Blender would go by $PWD, which may be out of date."""
    return str(Path(path).absolute())


def _failure(why: RuntimeError) -> Diagnostic:
    """Return the diagnostic for an error of Blender's, from the last line of its traceback."""
    lines = [line for line in str(why).splitlines() if line and not line.startswith("Location:")]
    return Diagnostic("import-failed", "error", f"Blender said: {lines[-1] if lines else why}")
