"""Writes the ready-made behaviours as assets, into the folder that follows `--`."""

import sys
from importlib import import_module
from pathlib import Path
from uuid import NAMESPACE_OID, uuid5

import bpy

PACKAGE = "bl_ext.user_default.flowgraph.flowgraph_addon.library"
ready_made, library = (import_module(f"{PACKAGE}.{n}") for n in ("ready_made", "asset_library"))
folder, trees, catalogues = Path(sys.argv[-1]), set(), {}

for entry in ready_made.LIBRARY.values():
    path = f"Behaviours/{entry.trigger}"
    catalogues[path] = str(uuid5(NAMESPACE_OID, f"flowgraph/{path}"))
    trees.add(tree := entry.make_tree(ready_made.Recipe()))
    tree.asset_mark()
    tree.asset_data.description, tree.asset_data.catalog_id = entry.help, catalogues[path]

folder.mkdir(exist_ok=True)
bpy.data.libraries.write(str(folder / library.FILE.name), trees, compress=True)
lines = (f"{id_}:{path}:{path.replace('/', '-')}\n" for path, id_ in catalogues.items())
(folder / "blender_assets.cats.txt").write_text("VERSION 1\n\n" + "".join(lines), "utf-8")
