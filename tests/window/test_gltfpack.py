"""The exporter's Use gltfpack, with the real gltfpack."""

import subprocess
import time

import babylon
import optimisers
from flowgraph_core import Player, load
from flowgraph_core.formats.gltf import open_document
from support.compressed import needs_node

# Blender may run in a sandbox without Node.js, so its gltfpack asks the test to run the real one.
RELAY = """#!/bin/sh
cd "$(dirname "$0")"
printf '%s\\n' "$@" > partial && mv partial request
while [ -e request ]; do sleep 0.05; done
"""
EXPORTS = """
import bpy, pathlib
folder = pathlib.Path({folder!r})
cube = bpy.data.objects['Cube']
for frame, height in ((25, 1), (1, 0)):
    cube.location.z = height
    cube.keyframe_insert('location', frame=frame)
bpy.ops.flowgraph.add_behaviour(kind='PLAY')
preferences = bpy.context.preferences.addons['io_scene_gltf2'].preferences

def export(name, program='relay', **options):
    preferences.gltfpack_path_ui = str(folder / program)
    path = str(folder / name)
    bpy.ops.export_scene.gltf(
        filepath=path, export_use_gltfpack=True, export_gltfpack_tc=False, **options
    )

export('door.glb', export_gltfpack_noq=False, export_gltfpack_vp=12)
for _ in range(2):
    export('door.gltf', export_format='GLTF_SEPARATE', export_gltfpack_noq=bool(_))
export('missing.glb', 'nothing')
export('failing.glb', '/bin/false')
bpy.ops.mesh.primitive_cone_add(location=(5, 0, 0))
bpy.ops.flowgraph.add_behaviour(kind='SPIN')
export('merged.glb')
"""


def export_all(blender, folder):
    """Return what Blender printed, and the options of each call of gltfpack."""
    (folder / "relay").write_text(RELAY)
    (folder / "relay").chmod(0o755)
    (folder / "exports.py").write_text(EXPORTS.format(folder=str(folder)))
    command = [*blender.command, "-b", "--python-exit-code", "1", "--python", folder / "exports.py"]
    request, calls = folder / "request", []
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(command, env=blender.environment(), stdout=log, stderr=log)
        try:
            while process.poll() is None:
                if request.exists():
                    *options, _, source, _, target = request.read_text().splitlines()
                    calls.append(" ".join(options))
                    optimisers.gltfpack(source, target, *([] if "merged" in source else options))
                    request.unlink()
                time.sleep(0.05)
        finally:
            request.unlink(missing_ok=True)
            process.kill()
    assert process.wait() == 0, (folder / "log").read_text()
    return (folder / "log").read_text(), calls


def height_after_a_click(path):
    player = Player(load(path, strict=True))
    cube = player.inputs.node_index("Cube")
    player.select(next(i for i in player.scene.subtree(cube) if player.scene.nodes[i].has_mesh))
    for _ in range(90):
        player.tick()
    return round(player.get(f"/nodes/{cube}/translation")[1], 3)


@needs_node
def test_the_packed_file_has_its_graph_or_the_user_is_told_why_not(blender, tmp_path):
    printed, calls = export_all(blender, tmp_path)
    packed = tmp_path / "gltfpacked"
    assert sorted(each.name for each in packed.iterdir()) == ["door.bin", "door.glb", "door.gltf"]
    assert "-vp 12" in calls[0] and "-noq" in calls[2]
    assert "KHR_mesh_quantization" in open_document(packed / "door.glb").json["extensionsUsed"]
    assert babylon.validator_errors([packed / "door.glb"]) == [[]]
    reasons = {"missing": "path to gltfpack", "failing": "gltfpack failed", "merged": "-kn"}
    for name, reason in reasons.items():
        said = f"{name}.glb has its graph, but no packed copy was made."
        assert reason in next(line for line in printed.splitlines() if said in line)
    unpacked = [tmp_path / f"{name}.glb" for name in ("door", *reasons)]
    for path in (packed / "door.glb", packed / "door.gltf", *unpacked):
        assert height_after_a_click(path) == 1
