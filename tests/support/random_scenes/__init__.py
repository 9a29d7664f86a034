"""Seeded scenes as artists build them, edited at random and judged in Blender, Play and the file.

Left out is what a glTF file cannot hold:

- Shear in a node's own transform. Parent inverses, constraints and bones therefore work only
  under uniform scales, and a scene in which an edit leaves shear all the same is drawn again.
- The seed of random numbers. No tree reads one.
- Instances that Geometry Nodes do not realise. The stock exporter leaves some of them out.

A ray is not used where two surfaces coincide, since either may be picked.
"""
