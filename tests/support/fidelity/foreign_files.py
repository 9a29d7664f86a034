"""Lays out a .glb as other exporters do, which need not have a skin below its armature."""

import json
import struct

from support.fidelity import building


def move_skins(path, choose_parent):
    """Give each skinned mesh another parent, which is chosen from the nodes. None is the scene."""
    data = path.read_bytes()
    (length,) = struct.unpack_from("<I", data, 12)
    root, rest = json.loads(data[20 : 20 + length]), data[20 + length :]
    nodes, scene = root["nodes"], root["scenes"][root["scene"]]
    for index, node in enumerate(nodes):
        if "skin" in node and "children" not in node:
            for owner, key in ((scene, "nodes"), *((each, "children") for each in nodes)):
                if kept := [each for each in owner.pop(key, ()) if each != index]:
                    owner[key] = kept
            parent = choose_parent([each for each in nodes if "skin" not in each])
            (parent or scene).setdefault("children" if parent else "nodes", []).append(index)
    text = json.dumps(root).encode()
    text += b" " * (-len(text) % 4)
    header = struct.pack("<4sIII4s", b"glTF", 2, 20 + len(text) + len(rest), len(text), b"JSON")
    path.write_bytes(header + text + rest)


def reimport_with_skins_below(path, name):
    """Replace the scene by its export, in which the skins are below a named node, or on top."""
    building.export_and_clear(path)
    move_skins(path, lambda nodes: next((each for each in nodes if each["name"] == name), None))
    return building.import_file(path)
