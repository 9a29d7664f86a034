"""`collection.flowgraph`: an asset's stored data, with the parts that concern playing it."""

import bpy

from ...core.runtime.base_player import BasePlayer
from ..storage.stored import StoredAsset
from . import current_session, takes


class AssetSettings(StoredAsset):
    @property
    def player(self) -> BasePlayer | None:
        """The asset's player while it plays, for scripts; otherwise None."""
        session, uid = current_session.state.session, self.id_data and self.id_data.session_uid
        return (
            next((each.player for each in session.assets if each.uid == uid), None)
            if session
            else None
        )

    def on_take_changed(self, context: bpy.types.Context) -> None:
        takes.show(context.scene)
