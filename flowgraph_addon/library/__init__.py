"""The operators, menus and panels with which behaviours are built."""
