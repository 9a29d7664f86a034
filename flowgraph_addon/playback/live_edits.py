"""Lets an edit of a behaviour take effect during Play, and the game go on from where it is."""

from bpy.types import Scene

from ...core import FlowgraphError, Player
from ...core.authoring.carry_over import carry_over
from ..bindings import authored_values
from ..compiling.program import ProgramBuilder, uses_by_graph
from ..compiling.program_sources import ProgramSource, sources_in
from ..compiling.scopes import Scopes
from ..nodes import reading
from .running_asset import RunningAsset
from .session import Session


def follow_edits(session: Session, scene: Scene) -> bool:
    """Compile again the programs whose behaviours have been edited. Says whether there were any.

    One that now has a fault plays on as it was, until that is corrected.
    """
    if session.edit_count == reading.edit_count():
        return False
    session.edit_count = reading.edit_count()
    playing = {(each.uid, each.program.instance): each for each in session.assets}
    sources = [each for each in sources_in(scene) if each.settings.enabled]
    edited = [(s, playing.pop((s.uid, s.instance), None)) for s in sources]
    edited = [(source, old) for source, old in edited if _is_edited(source, old, scene)]
    if not (edited or playing):
        return False
    authored_values.restore_all()
    scopes, replaced = Scopes(scene), list[tuple[RunningAsset, RunningAsset]]()
    session.assets = [each for each in session.assets if each not in playing.values()]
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
    session.bind(scene)
    for old, new in replaced:
        old.set_debugging(False)
        if new.program.compiled and isinstance(new.player, Player):
            carry_over(old.player, old.program.compiled, new.player, new.program.compiled)
    return True


def _is_edited(source: ProgramSource, running: RunningAsset | None, scene: Scene) -> bool:
    if running is None:
        return source.stored is None or bool(source.stored.trees)
    uses = uses_by_graph(source, scene).get(running.program.graph_index, [])
    return uses != list(running.program.uses)
