"""Runs a script in the `bpy` module, given the options that the Blender program would take.

The extensions that are installed in the profile are enabled first.
"""

import argparse
import os
import runpy
import shutil
import sys
import traceback
from pathlib import Path

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("site", help="the folder that holds bpy")
parser.add_argument("--background", action="store_true", required=True)
parser.add_argument("--python-exit-code", choices=["1"], help="an exception always gives 1")
parser.add_argument("--python", required=True, help="the script; its arguments follow --")
end = sys.argv.index("--") if "--" in sys.argv else None
options = parser.parse_args(sys.argv[1:end])
sys.path.insert(0, options.site)

import bpy  # noqa: E402

repository = Path(bpy.utils.user_resource("EXTENSIONS", path="user_default"))
for manifest in repository.glob("*/blender_manifest.toml"):
    bpy.ops.preferences.addon_enable(module=f"bl_ext.user_default.{manifest.parent.name}")
try:
    runpy.run_path(options.python, run_name="__main__")
    status = 0
except SystemExit as request:
    status = int(bool(request.code))
except Exception:  # noqa: BLE001
    traceback.print_exc()
    status = 1
if bpy.app.version < (4, 3):
    # This module crashes while Python shuts down, even after a stock glTF export alone.
    shutil.rmtree(bpy.app.tempdir, ignore_errors=True)
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
sys.exit(status)
