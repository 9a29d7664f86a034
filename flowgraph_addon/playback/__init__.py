"""Playing assets: in the viewport, on the timeline, and into keyframes."""
