"""What a level may ask for. Flowlab does not publish its numbers; docs/flowlab.md lists ours."""

CHAIN_DEPTH = 500
EVALUATIONS_PER_FRAME = 100_000
INSTANCES = 5_000
EMITTED = 200
"""How many instances from one instance's Emit node may be alive. Flowlab documents this."""
SAVE_SLOTS = 100
"""Flowlab documents this too."""
SAVE_CHARACTERS = 2_000_000
LIST_ITEMS = 10_000
TEXT_CHARACTERS = 50_000
EXPRESSION_CHARACTERS = 2_000
EXPRESSION_NESTING = 40
BUNDLE_NESTING = 32
PARENT_TYPES = 32
PORTS = 64
NODES = 100_000
LINKS = 200_000
ALL_PORTS = 1_000_000
MAGNITUDE = 1e9
"""The largest position, speed or size, so that sums of them stay finite."""
