"""`collection.flowgraph`: an asset's stored data, with its player while it plays."""

from bpy.types import ID

from ...core.runtime.base_player import BasePlayer
from ..storage.stored import StoredAsset
from . import current_session


def player_of(holder: ID | None) -> BasePlayer | None:
    """Return the player of an asset's collection, or of a scene's behaviours, while that plays."""
    session, uid = current_session.state.session, holder and holder.session_uid
    return (
        next((each.player for each in session.assets if each.uid == uid), None) if session else None
    )


class AssetSettings(StoredAsset):
    @property
    def player(self) -> BasePlayer | None:
        """The asset's player while it plays, for scripts; otherwise None."""
        return player_of(self.id_data)
