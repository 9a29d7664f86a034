"""What Flowgraph keeps in a .blend file."""
