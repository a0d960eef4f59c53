"""A right-click menu in RViz, by the protocol of `interactive_markers`."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from rclpy.node import Node
from std_msgs.msg import Header
from visualization_msgs.msg import (
    InteractiveMarker,
    InteractiveMarkerControl,
    InteractiveMarkerFeedback,
    InteractiveMarkerUpdate,
    Marker,
    MenuEntry,
)
from visualization_msgs.srv import GetInteractiveMarkers

_NAME = "tower"
_DEPTH = 100


class Entry(NamedTuple):
    """One line of the menu."""

    id: int
    """Above 0. A click names only this, and may come from a menu that was opened long ago."""
    title: str
    choose: Callable[[], object]


class MenuServer:
    """Serves one interactive marker under `namespace`. Use it on the spinning thread."""

    def __init__(self, node: Node, namespace: str) -> None:
        self._server_id = node.get_fully_qualified_name()
        self._markers: list[InteractiveMarker] = []
        self._entries: dict[int, Entry] = {}
        self._sequence = 0
        self._updates = node.create_publisher(
            InteractiveMarkerUpdate, f"{namespace}/update", _DEPTH
        )
        node.create_subscription(
            InteractiveMarkerFeedback, f"{namespace}/feedback", self._hear, _DEPTH
        )
        node.create_service(
            GetInteractiveMarkers, f"{namespace}/get_interactive_markers", self._list
        )

    def show(self, frame: str, handle: Marker, entries: Sequence[Entry]) -> None:
        """Offer these entries on a click of `handle`, whose pose is in `frame`."""
        self._entries = {entry.id: entry for entry in entries}
        control = InteractiveMarkerControl(
            name="menu",
            interaction_mode=InteractiveMarkerControl.MENU,
            always_visible=True,
            markers=[handle],
        )
        marker = InteractiveMarker(
            header=Header(frame_id=frame),  # With no stamp, RViz keeps it fixed to the frame.
            name=_NAME,
            scale=1.0,
            controls=[control],
            menu_entries=[MenuEntry(id=entry.id, title=entry.title) for entry in entries],
        )
        if [marker] == self._markers:
            return  # An update would rebuild a menu that someone has open.
        self._markers, self._sequence = [marker], self._sequence + 1
        self._updates.publish(
            InteractiveMarkerUpdate(
                server_id=self._server_id,
                seq_num=self._sequence,
                type=InteractiveMarkerUpdate.UPDATE,
                markers=self._markers,
            )
        )

    def _list(
        self, _: GetInteractiveMarkers.Request, response: GetInteractiveMarkers.Response
    ) -> GetInteractiveMarkers.Response:
        response.sequence_number, response.markers = self._sequence, self._markers
        return response

    def _hear(self, feedback: InteractiveMarkerFeedback) -> None:
        selected = feedback.event_type == feedback.MENU_SELECT and feedback.marker_name == _NAME
        if selected and (entry := self._entries.get(feedback.menu_entry_id)):
            entry.choose()
