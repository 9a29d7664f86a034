"""What a file may ask for. Blocks and sockets count once for each context."""

BLOCKS = 200_000
SOCKETS = 1_000_000
VALUE_ITEMS = 10_000
LOST_EVENTS = 10_000
"""In a frame. Babylon drops them for ever, and so a storm would never end."""
