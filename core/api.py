"""The public names, which docs/python.md and docs/extending.md describe."""

from .asset import ALL_GRAPHS, Asset
from .custom_operations import (
    OperationError,
    Running,
    async_operation,
    data_operation,
    event_operation,
    flow_operation,
    unregister_operations,
)
from .debug.breakpoints import AtNode, OnChange, OnErr, OnNaN
from .debug.click_explanation import explain_click
from .debug.debugger import Debugger
from .diagnostics import Diagnostic, FlowgraphError
from .formats import load
from .formats.gltf.builder import Builder, Typed
from .runtime.journal import Input
from .runtime.observers import Activation
from .runtime.outbox import Call, LogLine, SentEvent, Sound
from .runtime.player import Player
from .runtime.snapshots import Snapshot
from .runtime.verbose_log import Action, VerboseLog
from .scene.camera import Camera

__all__ = [
    "ALL_GRAPHS",
    "Action",
    "Activation",
    "Asset",
    "AtNode",
    "Builder",
    "Call",
    "Camera",
    "Debugger",
    "Diagnostic",
    "FlowgraphError",
    "Input",
    "LogLine",
    "OnChange",
    "OnErr",
    "OnNaN",
    "OperationError",
    "Player",
    "Running",
    "SentEvent",
    "Snapshot",
    "Sound",
    "Typed",
    "VerboseLog",
    "async_operation",
    "data_operation",
    "event_operation",
    "explain_click",
    "flow_operation",
    "load",
    "unregister_operations",
]
