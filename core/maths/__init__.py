"""Pure functions on doubles and tuples of doubles. None of them raises."""
