"""A real Blender window on a virtual screen, worked with real mouse and key events."""

import json
import os
import subprocess
import textwrap
import time
from pathlib import Path

from PIL import Image

WIDTH, HEIGHT = 1280, 800
PATIENCE = 120
MARKS = "[*addon('editor.marks').state.by_uid.values()][-1].by_name"
SHOWN = "addon('editor.editor_state').opened.current"
EDITOR = "addon('playback.views').editors()[0][1]"
TREE = f"{EDITOR}.spaces.active.edit_tree"


class Window:
    def __init__(self, blender, folder, script=None, size=(WIDTH, HEIGHT)):
        self.folder, self.height = folder, size[1]
        read, write = os.pipe()
        screen = ["Xvfb", "-displayfd", str(write), "-screen", "0", "{}x{}x24".format(*size)]
        self._screen = subprocess.Popen(screen, pass_fds=[write], stderr=subprocess.DEVNULL)
        os.close(write)
        with os.fdopen(read) as number:
            self._environment = blender.environment() | {"DISPLAY": f":{number.readline().strip()}"}
        self._environment.pop("WAYLAND_DISPLAY", None)
        scripts = [Path(__file__).with_name("remote.py"), *filter(None, [script])]
        arguments = ["--window-geometry", 0, 0, *size]
        arguments += [*(part for each in scripts for part in ("--python", each)), "--", folder]
        with (folder / "blender.log").open("w") as log:
            self._blender = subprocess.Popen(
                [*blender.command, *map(str, arguments)],
                env=self._environment,
                stdout=log,
                stderr=log,
            )

    def close(self):
        for process in (self._blender, self._screen):
            process.terminate()
            process.wait()

    def output(self):
        return (self.folder / "blender.log").read_text(errors="replace")

    def __call__(self, code):
        """Run Python in Blender, and return the value of its last line."""
        (self.folder / "draft").write_text(textwrap.dedent(code).strip())
        (self.folder / "draft").rename(self.folder / "request.py")
        path, deadline = self.folder / "reply.json", time.monotonic() + PATIENCE
        while not path.exists():
            assert self._blender.poll() is None, f"Blender crashed:\n{self.output()}"
            assert time.monotonic() < deadline, f"Blender hangs:\n{self.output()}"
            time.sleep(0.01)
        reply = json.loads(path.read_text())
        path.unlink()
        assert "error" not in reply, reply["error"]
        return reply["value"]

    def wait_for(self, expression, wanted=True):
        deadline = time.monotonic() + PATIENCE / 2
        while (found := self(expression)) != wanted:
            assert time.monotonic() < deadline, f"{expression} stays {found!r}\n{self.output()}"

    def settle(self):
        """Let Blender handle the events that it has been sent, and draw."""
        for _ in range(4):
            self("None")

    def open(self, path):
        """Import a file into an empty scene, as the menu does."""
        self("bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)")
        self(f"bpy.ops.import_scene.gltf(filepath={str(path)!r})")
        # One sample draws quickly, but reprojection would leave a ghost of the picture before.
        self("""
            eevee = bpy.context.scene.eevee
            eevee.taa_samples, eevee.use_taa_reprojection = 1, False
            bpy.ops.object.select_all(action='DESELECT')
        """)

    def show_sidebar(self):
        self("setattr(bpy.context.area.spaces.active, 'show_region_ui', True)")
        self.settle()
        sidebar = "next(each for each in bpy.context.area.regions if each.type == 'UI')"
        self(f"{sidebar}.active_panel_category = 'Flowgraph'\n{sidebar}.tag_redraw()")
        self.settle()
        return self(f"sidebar = {sidebar}\nsidebar.x, sidebar.y, sidebar.width, sidebar.height")

    def xdotool(self, *arguments):
        subprocess.run(["xdotool", *map(str, arguments)], env=self._environment, check=True)
        self.settle()

    def point(self, target):
        """Move the mouse to an object, or to window coordinates."""
        x, y = self(f"pixel({target!r})") if isinstance(target, str) else target
        down = self.height - 1 - y
        self.xdotool("mousemove", x + 1, down, "sleep", 0.05, "mousemove", x, down)

    def click(self, target):
        self.point(target)
        self.xdotool("click", 1)

    def screenshot(self, path=None):
        self.settle()
        path = path or self.folder / "screen.png"
        subprocess.run(["import", "-window", "root", path], env=self._environment, check=True)
        return Image.open(path).convert("RGB")

    def steady_screenshot(self, path=None):
        """Once the picture has stopped changing, and its shaders are compiled."""
        last, deadline = None, time.monotonic() + PATIENCE
        while (picture := self.screenshot(path)) != last or self(
            "bpy.app.is_job_running('SHADER_COMPILATION')"
        ):
            assert time.monotonic() < deadline, "the picture keeps changing"
            last = picture
            time.sleep(0.5)
        return picture

    def box(self, name):
        """The rectangle of a screenshot that an object covers."""
        xs, ys = zip(*self(f"corners({name!r})"), strict=True)
        return min(xs), self.height - max(ys), max(xs), self.height - min(ys)
