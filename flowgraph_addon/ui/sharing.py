"""Preview in Browser, and saving the same page."""

import tempfile
from contextlib import ExitStack
from pathlib import Path

import bpy
from bpy.props import StringProperty
from bpy.types import Context, Menu, Operator
from bpy_extras.io_utils import ExportHelper

from ...core import FlowgraphError
from ...core.diagnostics import printable
from ...core.formats.gltf.document import objects, open_document
from ...core.page import write_page
from ..exporting.as_played import export_as_played
from ..nodes.typed_api import Status, given


def _save_page(operator: Operator, context: Context, target: Path, title: str) -> bool:
    """Write the scene's page, and report the export's warnings or why there is no page."""
    camera = given(context.scene).camera
    with tempfile.TemporaryDirectory(dir=bpy.app.tempdir) as folder:
        asset = Path(folder, "asset.glb")
        try:
            for warning in export_as_played(asset):
                operator.report({"WARNING"}, printable(warning))
            nodes = objects(open_document(asset).json, "nodes")
            cameras = [each.get("name") for each in nodes if "camera" in each]
            view = camera.name if camera and camera.name in cameras else None
            write_page(asset, target, title, view)
        except FlowgraphError as fault:
            operator.report(
                {"ERROR"}, printable(f"No page was made. {fault.diagnostics[0].message}")
            )
            return False
    return True


class PreviewInBrowser(Operator):
    """Export the scene to a temporary page, and play it in your web browser"""

    bl_idname, bl_label = "flowgraph.preview_in_browser", "Preview in Browser"

    def execute(self, context: Context) -> Status:
        page = Path(bpy.app.tempdir, "flowgraph_preview.html").absolute()
        if not _save_page(self, context, page, Path(bpy.data.filepath).stem or "Preview"):
            return {"CANCELLED"}
        bpy.ops.wm.url_open(url=page.as_uri())
        self.report({"INFO"}, f"Opened {page} in your browser")
        return {"FINISHED"}


class SavePage(Operator, ExportHelper):  # type: ignore[misc]
    """Save the scene as one HTML file that plays in a web browser, to send or to publish"""

    bl_idname, bl_label = "flowgraph.save_page", "Save Web Page"
    filename_ext = ".html"

    filter_glob: StringProperty(default="*.html", options={"HIDDEN"})
    title: StringProperty(
        name="Title", description="The page's title. If this is empty, it is the file's name"
    )

    def execute(self, context: Context) -> Status:
        page = Path(bpy.path.abspath(self.properties.filepath))
        if not _save_page(self, context, page, self.title or page.stem):
            return {"CANCELLED"}
        self.report({"INFO"}, f"Saved {page.name}, {page.stat().st_size / 1e6:.1f} MB")
        return {"FINISHED"}


def _draw_export_menu(menu: Menu, _context: Context) -> None:
    given(menu.layout).operator(SavePage.bl_idname, text="Flowgraph Web Page (.html)")


def register(undo: ExitStack) -> None:
    """Add the page to File > Export, and its removal to `undo`."""
    menu = bpy.types.TOPBAR_MT_file_export
    menu.append(_draw_export_menu)  # type: ignore[arg-type]
    undo.callback(menu.remove, _draw_export_menu)  # type: ignore[arg-type]


CLASSES = (PreviewInBrowser, SavePage)
