"""Finds mistakes in the logic of a glTF graph without running it."""

from ...diagnostics import Diagnostic
from .animations import faulty_animations
from .branches import dead_branches
from .delays import idle_delays
from .events import unmatched_events
from .handlers import repeated_handlers, unpaired_hovers
from .idle_writes import idle_writes
from .overwrites import overwritten
from .rule_context import RuleContext
from .states import idle_assignments
from .units import wrong_units
from .writes import faulty_writes

RULES = (
    dead_branches,
    unmatched_events,
    repeated_handlers,
    unpaired_hovers,
    idle_assignments,
    idle_delays,
    faulty_writes,
    idle_writes,
    overwritten,
    wrong_units,
    faulty_animations,
)


def logic_mistakes(context: RuleContext) -> list[Diagnostic]:
    return [found for rule in RULES for found in rule(context)]
