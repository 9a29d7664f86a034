"""All that touches the Rapier engine. Importing a module here fails where it has no wheel."""
