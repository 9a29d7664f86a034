"""Play a file without a window, then print its log and final state."""

import json
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from ..diagnostics import Diagnostic, error
from ..formats import load
from ..runtime.inputs import Inputs
from ..runtime.linker import Tracer
from ..runtime.outbox import SentEvent
from ..runtime.player import Player
from ..scenario import Expectations, Scenario, open_scenario
from ..values import to_text
from .output import labelled, report, section, show

SECONDS = 5.0


def add_options(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--seconds", type=_seconds, metavar="S", help=f"default: the scenario's, or {SECONDS:g}")
    add("--seed", type=int, metavar="N", help="for random numbers; default: the scenario's, or 0")
    add("--scenario", metavar="F", help="a JSON file of timed inputs and expectations")
    add("--trace", metavar="F", help="write each event and flow activation here, as JSON lines")
    add("--graph", type=int, metavar="N", help="play this graph, not the file's default")


def execute(options: Namespace) -> int:
    sources = [Path(path).resolve() for path in (options.file, options.scenario) if path]
    if options.trace and Path(options.trace).resolve() in sources:
        options.parser.error("the trace would overwrite an input file")
    scenario = open_scenario(options.scenario) if options.scenario else Scenario()
    if options.seconds is not None:
        scenario.seconds = options.seconds
    seed = scenario.seed if options.seed is None else options.seed
    graph = scenario.graph if options.graph is None else options.graph
    asset = load(options.file, options.strict)
    journal = scenario.journal(Inputs(asset.graph(graph), asset.scene))
    report(asset.diagnostics)
    with _tracing(options.trace) as tracer:
        player = Player(asset, seed, graph, trace=tracer, journal=journal)
        failures = _play(player, scenario)
    _show_state(player)
    report(failures)
    return int(bool(failures or asset.errors))


def _play(player: Player, scenario: Scenario) -> list[Diagnostic]:
    expectations, last = Expectations(scenario), scenario.last_frame()
    failures: list[Diagnostic] = []
    for frame in range(1 + (round(SECONDS / scenario.step) if last is None else last)):
        player.replay(frame)
        effects = player.outbox.drain()
        for effect in effects:
            if isinstance(effect, SentEvent):
                values = ", ".join(f"{k} = {to_text(v)}" for k, v in effect.values.items())
                show(f"{player.time:8.3f}  sent {effect.id}({values})")
            else:
                show(f"{player.time:8.3f}  {effect.text}")
        if player.stopped:
            return [*failures, player.stopped]
        failures += expectations.check(player, (e for e in effects if isinstance(e, SentEvent)))
    return [*failures, *expectations.unreached()]


def _show_state(player: Player) -> None:
    scene, slots = player.asset.scene, player.state.slots
    if player.outbox.dropped:
        show(f"({player.outbox.dropped:,} lines did not fit in the log)")
    show(f"After {player.time:g} s (frame {player.frame}):")
    names = [labelled(i, variable.name) for i, variable in enumerate(player.graph.variables)]
    values = zip(names, player.variables, strict=True)
    section("Variables", (f"{name} = {to_text(value)}" for name, value in values))
    changed = (
        f"{pointer} = {to_text(slots[slot])}"
        for pointer, (_, slot, mutable, _) in scene.stored.items()
        if mutable and slots[slot] != scene.initial[slot]
    )
    section("Changed properties", changed)


@contextmanager
def _tracing(path: str | None) -> Iterator[Tracer | None]:
    if path is None:
        yield None
        return
    try:
        file = Path(path).open("w", encoding="utf-8")  # noqa: SIM115
    except OSError as why:
        raise error("unwritable", f"{path} cannot be written: {why.strerror}.") from None
    with file:
        yield lambda activation: print(json.dumps(activation._asdict()), file=file)


def _seconds(text: str) -> float:
    if not 0 <= float(text) < 1e9:
        raise ArgumentTypeError("a number of seconds from 0 is needed")
    return float(text)
