"""Lets other add-ons define operations with plain functions."""

from .defining import (
    async_operation,
    data_operation,
    event_operation,
    flow_operation,
    observers,
    unregister_operations,
)
from .running import OperationError, Running

__all__ = [
    "OperationError",
    "Running",
    "async_operation",
    "data_operation",
    "event_operation",
    "flow_operation",
    "observers",
    "unregister_operations",
]
