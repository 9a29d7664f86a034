"""The `run` command."""

import json
from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..check.files import holds_scenario, is_asset
from ..diagnostics import FlowgraphError
from ..formats import load
from ..formats.saves_file import SavesFile
from ..runtime.inputs import InputChecker
from ..runtime.journal import Input
from ..runtime.observers import FileTrace, Observer
from ..runtime.outbox import Effect, LogLine, SavedValue, SentEvent
from ..runtime.player import Player
from ..runtime.verbose_log import Action, VerboseLog
from ..scenario import SECONDS, Scenario, open_scenario, play_scenario
from ..scenario.writing import plain
from ..values import Value, to_text
from .options import add_asset_options, add_format_option, graph_choice, seconds
from .output import labelled, output_to, report, section, show, show_json


def add_options(parser: ArgumentParser) -> None:
    add_asset_options(parser)
    add_format_option(parser)
    add = parser.add_argument
    add("--seconds", type=seconds, metavar="S", help=f"default: the scenario's, or {SECONDS:g}")
    add("--seed", type=int, metavar="N", help="for random numbers; default: the scenario's, or 0")
    add("--scenario", metavar="F", help="a JSON file of timed inputs and expectations")
    add("--saves", metavar="F", help="read and keep a game's saved values here; default: none")
    add("--trace", metavar="F", help="write each event and flow activation here, as JSON lines")
    about = "print all that is read and written, or add it to the trace; default: as the file says"
    add("--verbose", action=BooleanOptionalAction, help=about)
    about = "play this graph, not the file's default; with all, play them together"
    add("--graph", type=graph_choice, metavar="N", help=about)


def execute(options: Namespace) -> int:
    given = options.file, options.scenario, options.scene, options.choices
    sources = [Path(each).resolve() for each in given if each]
    if options.trace and Path(options.trace).resolve() in sources:
        options.parser.error("the trace would overwrite an input file")
    if options.trace and (is_asset(trace := Path(options.trace)) or holds_scenario(trace)):
        options.parser.error("the trace would overwrite an asset or a scenario")
    others = [*sources, *([Path(options.trace).resolve()] if options.trace else [])]
    if options.saves and Path(options.saves).resolve() in others:
        options.parser.error("the saved values would overwrite another file of this run")
    try:
        return _play(options)
    except FlowgraphError as fault:
        if options.format != "json":
            raise
        show_json({"path": options.file}, fault.diagnostics)
        return 1


def _play(options: Namespace) -> int:
    scenario = open_scenario(options.scenario) if options.scenario else Scenario()
    if options.seconds is not None:
        scenario.seconds = options.seconds
    seed = scenario.seed if options.seed is None else options.seed
    graph = scenario.graph if options.graph is None else options.graph
    asset = load(options.file, options.strict, options.scene, options.choices)
    inputs = InputChecker(asset.graph(graph), asset.scene_of(graph))
    saves = SavesFile(Path(options.saves)) if options.saves else None
    journal = [Input(0, *inputs.saved(*each)) for each in saves.read().items()] if saves else []
    journal += scenario.journal(inputs)
    is_json, log = options.format == "json", list[dict[str, object]]()
    changes: dict[str, SavedValue] = {}

    def note(effect: Effect | Action) -> None:
        if isinstance(effect, SavedValue):
            changes[effect.name] = effect
        if is_json:
            log.append(_entry(player, effect))
        else:
            show(f"{player.time:8.3f}  {effect}")

    report(() if is_json else asset.diagnostics)
    verbose = None if options.trace and options.verbose else options.verbose
    with _tracing(options.trace, bool(options.verbose)) as tracer:
        player = Player(asset, seed, graph, trace=tracer, journal=journal, verbose=verbose)
        try:
            found = list(play_scenario(player, scenario, note))
        finally:  # Once, since a game may save in every frame.
            if saves and changes:
                saves.write(*changes.values())
    if is_json:
        content = {"path": options.file, "log": log, **_state(player)}
        show_json(content, [*asset.diagnostics, *found])
    else:
        _show_state(player)
        report(found)
    return int(any(each.severity == "error" for each in [*found, *asset.diagnostics]))


def _entry(player: Player, effect: Effect | Action) -> dict[str, object]:
    """Return a line of the log as JSON."""
    entry = {"time": player.time, "frame": effect.frame, "node": effect.node, "text": str(effect)}
    if isinstance(effect, SentEvent):
        return entry | {"kind": "event", "id": effect.id, "values": plain(effect.values)}
    if isinstance(effect, Action):
        return entry | {"kind": "action"} | _action_json(effect)
    if isinstance(effect, LogLine):
        return entry | {"kind": "log", "severity": effect.severity}
    return entry | {"kind": type(effect).__name__.lower()}


def _action_json(action: Action) -> dict[str, object]:
    return {key: plain(value) for key, value in action._asdict().items() if key != "graph_node"}


def _state(player: Player) -> dict[str, object]:
    """Return a player's final state as JSON."""
    values = zip(player.graph.variables, player.variables, strict=True)
    return {
        "dropped": player.outbox.dropped,
        "seconds": player.time,
        "frame": player.frame,
        "variables": [{"name": v.name, "type": v.type, "value": plain(x)} for v, x in values],
        "changed": plain(_changed(player)),
    }


def _changed(player: Player) -> dict[str, Value]:
    """Return the properties that differ from the file's, by pointer."""
    scene, slots = player.scene, player.state.slots
    return {
        pointer: slots[each.slot]
        for pointer, each in scene.stored.items()
        if each.mutable and slots[each.slot] != scene.initial[each.slot]
    }


def _show_state(player: Player) -> None:
    if player.outbox.dropped:
        show(f"({player.outbox.dropped:,} lines did not fit in the log)")
    show(f"After {player.time:g} s (frame {player.frame}):")
    names = [labelled(i, variable.name) for i, variable in enumerate(player.graph.variables)]
    values = zip(names, player.variables, strict=True)
    section("Variables", (f"{name} = {to_text(value)}" for name, value in values))
    changed = (f"{pointer} = {to_text(value)}" for pointer, value in _changed(player).items())
    section("Changed properties", changed)


@contextmanager
def _tracing(path: str | None, is_verbose: bool) -> Iterator[Observer | None]:
    if path is None:
        yield None
        return
    with output_to(path) as file:

        def write(action: Action) -> None:
            print(json.dumps(_action_json(action)), file=file)

        yield VerboseLog(write) if is_verbose else FileTrace(file)
