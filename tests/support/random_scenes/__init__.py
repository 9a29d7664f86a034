"""Seeded scenes as artists build them, edited at random and judged in Blender, Play and the file.

Left out is what a glTF file cannot hold:

- Shear in a node's own transform. Parent inverses, constraints and bones therefore work only
  under uniform scales, and a scene in which an edit leaves shear all the same is drawn again.
- The seed of random numbers, and the viewer's camera. No tree reads either.
- Instances that Geometry Nodes do not realise. The stock exporter leaves some of them out.
- Cameras, which a viewer replaces by its own.

A ray is not used where two surfaces coincide, since either may be picked.
"""
