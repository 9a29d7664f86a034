"""The extension's entry point. It is lazy, so that tools can import this folder without Blender."""

from typing import Any

ENTRY_POINTS = {
    "register",
    "unregister",
    # The glTF add-on looks for these on the root module only.
    "glTF2ExportUserExtension",
    "glTF2ImportUserExtension",
    "glTF2_pre_export_callback",
    "glTF2_post_export_callback",
}


def __getattr__(name: str) -> Any:
    if name in ENTRY_POINTS:
        from . import flowgraph_addon

        return getattr(flowgraph_addon, name)
    raise AttributeError(name)
