"""Lets an edit of a behaviour take effect during Play, and the game go on from where it is."""

from collections import Counter
from contextlib import suppress

from bpy.types import Scene

from ...core import FlowgraphError, Player, gc_pause
from ...core.authoring.carry_over import carry_over
from ...core.debug.inspector import sentence
from ...core.runtime.inputs import CheckedInput
from ..bindings import authored_values
from ..compiling.program import ProgramBuilder, uses_by_graph
from ..compiling.program_sources import ProgramSource, sources_in
from ..compiling.scopes import Scopes
from ..nodes import reading
from . import debugging
from .running_asset import RunningAsset
from .session import Session


def follow_edits(session: Session, scene: Scene) -> bool:
    """Compile again the programs whose behaviours have been edited. Says whether there were any.

    One that now has a fault plays on as it was, until that is corrected.
    """
    if session.edit_count == reading.edit_count():
        return False
    session.edit_count = reading.edit_count()
    return _follow(session, scene)


@gc_pause.paused()
def _follow(session: Session, scene: Scene) -> bool:
    session.refused.pop(scene.session_uid, None)
    removed = {(each.uid, each.program.instance): each for each in session.assets}
    edited = []
    for source in (each for each in sources_in(scene) if each.settings.enabled):
        old = removed.pop((source.uid, source.instance), None)
        if old:
            session.refused.pop(source.uid, None)
        if _is_edited(source, old, scene):
            edited.append((source, old))
    if not (edited or removed):
        return False
    session.collect()
    for running in removed.values():
        running.sounds.fall_silent()
        session.assets.remove(running)
    authored_values.restore_all()
    replaced = _rebuild(session, Scopes(scene), edited)
    session.bind(scene)
    for old, new in replaced:
        _hand_over(session, old, new)
        session.collect()
    debugging.sync()
    session.show()
    return True


def _rebuild(
    session: Session, scopes: Scopes, edited: list[tuple[ProgramSource, RunningAsset | None]]
) -> list[tuple[RunningAsset, RunningAsset]]:
    """Give a session new runs of some sources. Return each run that is replaced, with the new."""
    replaced = []
    for source, old in edited:
        session.refused.pop(source.uid, None)
        if old is None:
            session.assets += filter(None, [session.start(source, scopes)])
            continue
        try:
            builder = ProgramBuilder(source, scopes, old.program.graph_index, old.program.scene_map)
            new = session.assets[session.assets.index(old)] = old.successor(builder.build())
            replaced.append((old, new))
        except FlowgraphError as fault:
            session.refused[source.uid] = fault.diagnostics
    return replaced


def _hand_over(session: Session, old: RunningAsset, new: RunningAsset) -> None:
    """Give a new run the state of the old. A paused turn is played again, up to the same node."""
    was, now = old.debugger, new.debugger
    stop = was.take_turn_back() if was else None
    player = now.player if now else new.player
    assert isinstance(player, Player)
    nodes, slots = carry_over(old.player, old.program.compiled, player, new.program.compiled)
    if not (was and now):
        return
    now.inherit(was, nodes, slots)
    if stop:
        debugging.sync()
        if stop.node in nodes:
            now.break_on(stop._replace(node=nodes[stop.node]))
        _repeat_turn(old, new)
        if now.pause and stop.node in nodes:
            now.pause = now.pause._replace(
                reason=sentence(f"{now.mention(nodes[stop.node])} is about to run")
            )
        _deliver_news(session, new)


def _deliver_news(session: Session, running: RunningAsset) -> None:
    """Deliver those effects of a repeated turn that it did not have the first time."""
    own = running.uid, running.program.instance
    lines = (e for e in session.log if (e.running.uid, e.running.program.instance) == own)
    delivered = Counter((each.effect.frame, str(each.effect)) for each in lines)
    for effect in running.player.outbox.drain():
        delivered[effect.frame, str(effect)] -= 1
        if delivered[effect.frame, str(effect)] < 0:
            session.deliver(effect, running)


def _repeat_turn(old: RunningAsset, new: RunningAsset) -> None:
    """Play the turn that was taken back with the edited graph, up to a breakpoint."""
    assert old.debugger
    player, given = new.player, old.debugger.player.next_input()
    if player.frame < 0:
        player.start()
    elif given is None:
        player.tick(new.step)
    elif given.kind == "send":
        event = old.player.graph.events[given.target]
        with suppress(LookupError, ValueError):  # The edit was one of that event.
            player.send(event.id or given.target, dict(zip(event.values, given.value, strict=True)))
    else:
        player.give(CheckedInput(*given[1:]))


def _is_edited(source: ProgramSource, running: RunningAsset | None, scene: Scene) -> bool:
    if running is None:
        return source.stored is None or bool(source.stored.trees)
    uses = uses_by_graph(source, scene).get(running.program.graph_index, [])
    return uses != list(running.program.uses)
