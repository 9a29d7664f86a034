"""Runs inside Blender: installs the extension, disables, enables and upgrades it.

After `--` come "zip" or "repository", the example, a folder to work in, and two folders that
scripts/build.py has written. The second has a higher version, whose core has `IS_NEWER`.
"""

import shutil
import sys
from importlib import import_module
from pathlib import Path

import addon_utils
import bpy

way, *paths = sys.argv[sys.argv.index("--") + 1 :]
example, folder, older, newer = map(Path, paths)
repositories, served = bpy.context.preferences.extensions.repos, folder / "served"
for each in [each for each in repositories if each.use_remote_url]:
    repositories.remove(each)
if way == "repository":
    repositories.new(name="Ours", module="ours", remote_url=(served / "index.json").as_uri())
extension = f"bl_ext.{'ours' if way == 'repository' else 'user_default'}.flowgraph"


def install(dist):
    if way == "zip":
        (archive,) = dist.glob("*.0.zip")
        bpy.ops.extensions.package_install_files(filepath=str(archive), repo="user_default")
        return
    shutil.copytree(dist / "repository", served, dirs_exist_ok=True)
    system = bpy.context.preferences.system
    system.use_online_access = True  # Blender asks for this even of a file: URL.
    bpy.ops.extensions.repo_sync_all()
    if extension in bpy.context.preferences.addons:
        bpy.ops.extensions.package_upgrade_all()
    else:
        directory = repositories["Ours"].directory
        bpy.ops.extensions.package_install(repo_directory=directory, pkg_id="flowgraph")
    system.use_online_access = False


def assert_it_plays():
    """It is left playing, so that what comes next has to stop it."""
    bpy.ops.flowgraph.play()
    player = bpy.data.collections["all_lit"].flowgraph.player
    assert isinstance(player, import_module("flowgraph_core").Player)
    for tile in ("Tile A1", "Tile B2", "Tile C2"):
        assert not bpy.data.objects["Star"].visible_get()
        player.select(tile)
        for _ in range(30):
            bpy.ops.flowgraph.step()
    assert player.variables["moves"] == 3 and bpy.data.objects["Star"].visible_get()
    addon_utils._extensions_warnings_get._is_first = True  # Or Blender looks only once.
    assert addon_utils._extensions_warnings_get() == {}
    assert import_module("rapier3d").PhysicsWorld


install(older)
bpy.ops.import_scene.gltf(filepath=str(example))
bpy.ops.wm.save_as_mainfile(filepath=str(folder / "saved.blend"))
assert_it_plays()

bpy.ops.preferences.addon_disable(module=extension)
assert not hasattr(bpy.types.Collection, "flowgraph") and "flowgraph_core" not in sys.modules
bpy.ops.preferences.addon_enable(module=extension)
assert_it_plays()

assert not hasattr(import_module(f"{extension}.core"), "IS_NEWER")
install(newer)
assert import_module(f"{extension}.core").IS_NEWER
assert_it_plays()

bpy.ops.wm.open_mainfile(filepath=str(folder / "saved.blend"))
assert_it_plays()
bpy.ops.wm.save_userpref()
