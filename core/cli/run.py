"""Play a file without a window, then print its log and final state."""

import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..debug.verbose_log import Action, VerboseLog
from ..formats import load
from ..runtime.inputs import InputChecker
from ..runtime.observers import FileTrace, Observer
from ..runtime.outbox import Effect
from ..runtime.player import Player
from ..scenario import SECONDS, Scenario, open_scenario, play_scenario
from ..scenario.writing import plain
from ..values import to_text
from .options import add_asset_options, seconds
from .output import labelled, output_to, report, section, show


def add_options(parser: ArgumentParser) -> None:
    add_asset_options(parser)
    add = parser.add_argument
    add("--seconds", type=seconds, metavar="S", help=f"default: the scenario's, or {SECONDS:g}")
    add("--seed", type=int, metavar="N", help="for random numbers; default: the scenario's, or 0")
    add("--scenario", metavar="F", help="a JSON file of timed inputs and expectations")
    add("--trace", metavar="F", help="write each event and flow activation here, as JSON lines")
    add("--verbose", action="store_true", help="add to the trace all that is read and written")
    add("--graph", type=int, metavar="N", help="play this graph, not the file's default")


def execute(options: Namespace) -> int:
    sources = [Path(p).resolve() for p in (options.file, options.scenario, options.scene) if p]
    if options.trace and Path(options.trace).resolve() in sources:
        options.parser.error("the trace would overwrite an input file")
    if options.verbose and not options.trace:
        options.parser.error("--verbose needs --trace")
    scenario = open_scenario(options.scenario) if options.scenario else Scenario()
    if options.seconds is not None:
        scenario.seconds = options.seconds
    seed = scenario.seed if options.seed is None else options.seed
    graph = scenario.graph if options.graph is None else options.graph
    asset = load(options.file, options.strict, options.scene)
    journal = scenario.journal(InputChecker(asset.graph(graph), asset.scene_of(graph)))
    report(asset.diagnostics)
    with _tracing(options.trace, options.verbose) as tracer:
        player = Player(asset, seed, graph, trace=tracer, journal=journal)
        found = list(play_scenario(player, scenario, lambda effect: _show(player, effect)))
    _show_state(player)
    report(found)
    return int(any(each.severity == "error" for each in [*found, *asset.diagnostics]))


def _show(player: Player, effect: Effect) -> None:
    show(f"{player.time:8.3f}  {effect}")


def _show_state(player: Player) -> None:
    scene, slots = player.scene, player.state.slots
    if player.outbox.dropped:
        show(f"({player.outbox.dropped:,} lines did not fit in the log)")
    show(f"After {player.time:g} s (frame {player.frame}):")
    names = [labelled(i, variable.name) for i, variable in enumerate(player.graph.variables)]
    values = zip(names, player.variables, strict=True)
    section("Variables", (f"{name} = {to_text(value)}" for name, value in values))
    changed = (
        f"{pointer} = {to_text(slots[each.slot])}"
        for pointer, each in scene.stored.items()
        if each.mutable and slots[each.slot] != scene.initial[each.slot]
    )
    section("Changed properties", changed)


@contextmanager
def _tracing(path: str | None, is_verbose: bool) -> Iterator[Observer | None]:
    if path is None:
        yield None
        return
    with output_to(path) as file:

        def write(action: Action) -> None:
            print(json.dumps(plain(action._asdict())), file=file)

        yield VerboseLog(write) if is_verbose else FileTrace(file)
