"""Scenarios: a journal as a file that a person can write. See docs/scenarios.md."""

from .expectations import Expectations
from .reading import Scenario, open_scenario, read_scenario
from .writing import write_scenario

__all__ = ["Expectations", "Scenario", "open_scenario", "read_scenario", "write_scenario"]
