"""Lets an edit of a behaviour take effect during Play, and the game go on from where it is."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace

import bpy
from bpy.types import Scene

from ...core import AtNode, FlowgraphError, gc_pause
from ...core.authoring.applying import apply_patch
from ...core.authoring.carry_over import carry_over
from ...core.authoring.compiled import Compiled
from ...core.authoring.model import Use
from ...core.authoring.patches import Patch, plan_patch
from ...core.authoring.value_edits import ValueEdit, value_edit
from ...core.debug.inspector import sentence
from ...core.runtime.inputs import CheckedInput
from ...core.runtime.journal import PHASES
from ..compiling.program import ProgramBuilder, playing_uses, uses_by_graph
from ..compiling.program_sources import ProgramSource, sources_in
from ..compiling.scopes import Scopes
from ..nodes import reading
from . import current_session, debugging, large_runs
from .new_targets import NewTargets, can_take_targets, leave_room
from .running_asset import RunningAsset
from .session import Session
from .shared_properties import SharedProperties

LARGE_PATCH, LARGE_PROGRAM = 2_000, 20_000
"""From so many new Python objects on, the cycle collector would delay an edit."""


def follow_edits(session: Session, scene: Scene) -> bool:
    """Bring the programs whose behaviours or rigid bodies have been edited up to date.

    Says whether any was built again, which only an edit that needs more of the scene makes
    necessary. One that now has a fault plays on as it was, until that is corrected.
    """
    are_bodies_edited = bool(session.body_watcher and session.body_watcher.is_edited(scene))
    is_due, session.is_remapping_due = session.is_remapping_due, False
    if session.edit_count == reading.edit_count() and not (are_bodies_edited or is_due):
        return False
    if are_bodies_edited:
        session.body_watcher = None
    session.edit_count = reading.edit_count()
    session.refused.pop(scene.session_uid, None)
    removed = {(each.uid, each.program.instance): each for each in session.assets}
    edited: list[tuple[ProgramSource, RunningAsset | None]] = []
    with gc_pause.paused():
        for source in (each for each in sources_in(scene) if each.settings.enabled):
            old = removed.pop((source.uid, source.instance), None)
            if old:
                session.refused.pop(source.uid, None)
                is_outdated = are_bodies_edited and old.program.has_bodies
                is_outdated |= is_due and source.stored is None
                if is_outdated or not _follow_in_place(session, old, source, scene):
                    edited.append((source, old))
            elif source.stored is None or source.stored.trees:
                edited.append((source, None))
        if edited or removed:
            _replace(session, scene, edited, [*removed.values()])
            large_runs.hide(session.assets, LARGE_PROGRAM)
        else:
            gc_pause.skip_young_generations(LARGE_PATCH)
    return bool(edited or removed)


def _follow_in_place(
    session: Session, running: RunningAsset, source: ProgramSource, scene: Scene
) -> bool:
    """Give a run its edits, if any. Returns False if its program has to be built again."""
    program = running.program
    uses = playing_uses(uses_by_graph(source, scene), program.graph_index)
    if uses == list(program.uses):
        return True
    if program.compiled is None:
        return False
    is_alone = len(session.assets) == 1
    targets = NewTargets(running, scene) if is_alone and can_take_targets(running) else None
    edit = value_edit(program.compiled, uses) or _patch_for(
        running, program.compiled, uses, targets
    )
    if edit is None:
        return False
    if isinstance(edit, Patch) or edit.changes:
        _apply(session, running, edit, targets)
    else:  # The debugger can still go back past an edit that changes nothing, such as a move.
        edit.apply()
    running.program.uses = uses
    return True


def _patch_for(
    running: RunningAsset, compiled: Compiled, uses: list[Use], targets: NewTargets | None
) -> Patch | None:
    patch, program = plan_patch(compiled, uses, running.player.machine, targets), running.program
    if patch and targets and not targets.are_plain(patch.writes):
        return None
    # A constraint or a driver that Play has turned off for a node comes back when that goes.
    is_held = program.followers.frozen or program.followers.drivers
    return None if running.player.stopped or (patch and patch.drops_writes and is_held) else patch


def _apply(
    session: Session, running: RunningAsset, edit: ValueEdit | Patch, targets: NewTargets | None
) -> None:
    session.collect()
    debugger = running.debugger
    stop = debugger.take_turn_back() if debugger else None
    removed = set[int]()
    if isinstance(edit, Patch):
        if targets:
            targets.add_to_run()
        removed = _patch(session, running, edit)
    else:
        edit.apply()
    running.is_successor = True
    running.player.state.invalidate_cache()
    if debugger:
        debugger.follow_edit(removed)
    if stop:
        _repeat_turn(session, running, running, None if stop.node in removed else stop)
    debugging.sync()


def _patch(session: Session, running: RunningAsset, patch: Patch) -> set[int]:
    """Change a run's graph, and return the nodes that are gone."""
    program = running.program
    _drop_unexplained_click(session)
    compiled, removed = apply_patch(patch, running.plain_player)
    graphs = program.compiled_graphs | {program.graph_index: compiled}
    if running.follow_patch(replace(program, compiled_graphs=graphs), patch.reads, patch.writes):
        session.shared = SharedProperties(session.assets)
    return removed


def _drop_unexplained_click(session: Session) -> None:
    """A click is explained on demand, from a state that will not fit the edited graph."""
    if session.click and "remarks" not in vars(session.click):
        session.click = None


def _replace(
    session: Session,
    scene: Scene,
    edited: list[tuple[ProgramSource, RunningAsset | None]],
    removed: list[RunningAsset],
) -> None:
    """End some runs, and build the programs of some sources again."""
    for running in session.assets:
        running.look_for_edits()  # Restoring the scene would undo what has just been moved.
    session.collect()
    _drop_unexplained_click(session)
    for running in removed:
        running.sounds.fall_silent()
        session.assets.remove(running)
    current_session.restore_scene()
    if bpy.context.view_layer and any(each.program.followers.frozen for each in session.assets):
        bpy.context.view_layer.update()  # Some followers are mapped from their world matrices.
    replaced = _rebuild(session, Scopes(scene), edited)
    session.bind(scene)
    for old, new in replaced:
        _hand_over(session, old, new)
        session.collect()
    debugging.sync()
    session.show()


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
            program = builder.build()
            if source.stored is None:
                leave_room(program)
            new = session.assets[session.assets.index(old)] = old.successor(program)
            replaced.append((old, new))
        except FlowgraphError as fault:
            session.refused[source.uid] = fault.diagnostics
    return replaced


def _hand_over(session: Session, old: RunningAsset, new: RunningAsset) -> None:
    """Give a new run the state of the old, and the debugger's counts and pause."""
    was, now = old.debugger, new.debugger
    stop = was.take_turn_back() if was else None
    player = new.plain_player
    nodes, slots = carry_over(old.player, old.program.compiled, player, new.program.compiled)
    session.shared.skip_changes()
    if was and now:
        now.inherit(was, nodes, slots)
    if stop:
        moved = stop._replace(node=nodes[stop.node]) if stop.node in nodes else None
        _repeat_turn(session, old, new, moved)


def _repeat_turn(
    session: Session, old: RunningAsset, new: RunningAsset, stop: AtNode | None
) -> None:
    """Play the turn that was taken back again: up to where it was, or else to a breakpoint."""
    assert old.debugger and new.debugger
    player, given = new.debugger, old.debugger.player.next_input()
    debugging.sync()
    if stop:
        player.break_on(stop)
    if player.frame < 0:
        player.start()
    elif given is None or given.kind == PHASES:
        player.tick(new.step)
    elif given.kind == "send":
        event = old.player.graph.events[given.target]
        with suppress(LookupError, ValueError):  # The edit was one of that event.
            player.send(event.id or given.target, dict(zip(event.values, given.value, strict=True)))
    else:
        player.give(CheckedInput(*given[1:]))
    if stop and player.pause:
        reason = sentence(f"{player.mention(stop.node)} is about to run")
        player.pause = player.pause._replace(reason=reason)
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
