"""What a file may ask for. Blocks and sockets count once for each context."""

BLOCKS = 200_000
SOCKETS = 1_000_000
VALUE_ITEMS = 10_000
