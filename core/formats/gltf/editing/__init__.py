"""A graph that is being edited: its glTF JSON, in any order and with any mistakes."""
