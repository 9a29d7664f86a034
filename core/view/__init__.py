"""A graph as a person reads it: names, pages and their layout."""
