"""What a file may ask for. Blocks and sockets count once for each context."""

BLOCKS = 200_000
SOCKETS = 1_000_000
VALUE_ITEMS = 10_000
CYCLE_COPIES = 10_000
"""The most copies of blocks that unrolling a graph's data cycles may take."""
LOST_EVENTS = 10_000
"""The most events that a frame may lose. Babylon has no limit, so a storm would never end."""
