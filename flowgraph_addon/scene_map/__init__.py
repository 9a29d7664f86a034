"""Which Blender data each glTF index stands for."""
