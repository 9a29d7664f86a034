"""The object model: scene properties in doubles and glTF coordinates."""
