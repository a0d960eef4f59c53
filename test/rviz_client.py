"""What RViz does with the saved view: it follows the menu's updates, and sends clicks."""

from ruamel.yaml import YAML
from stopping import wait_for
from visualization_msgs.msg import InteractiveMarkerFeedback, InteractiveMarkerUpdate, MarkerArray
from visualization_msgs.srv import GetInteractiveMarkers

from causal_robot_py.files.resources import resource_folder
from causal_robot_py.ros import qos
from causal_robot_py.ros.spinning import call_service, on_spin_thread


class Rviz:
    def __init__(self, node):
        view = YAML().load(resource_folder("config") / "view.rviz")
        displays = {each["Name"]: each for each in view["Visualization Manager"]["Displays"]}
        menu = displays["Menu on the tower"]["Interactive Markers Namespace"]
        topic = displays["Blocks, decision and explanation"]["Topic"]["Value"]
        self.updates, self.markers = [], []

        def connect():
            node.create_subscription(MarkerArray, topic, self._show, qos.LATEST)
            node.create_subscription(
                InteractiveMarkerUpdate, f"{menu}/update", lambda u: self.updates.append(u), 100
            )
            return node.create_publisher(InteractiveMarkerFeedback, f"{menu}/feedback", 100)

        self._feedback = on_spin_thread(node, connect)
        wait_for(self._feedback.get_subscription_count)
        service, request = f"{menu}/get_interactive_markers", GetInteractiveMarkers.Request()
        self._first = call_service(node, GetInteractiveMarkers, service, request)

    def _show(self, array):
        self.markers = array.markers

    @property
    def marker(self):
        first = self._first.sequence_number
        updates = [update for update in self.updates if update.seq_num > first]
        assert [u.seq_num - first for u in updates] == list(range(1, len(updates) + 1))
        assert all(update.type == update.UPDATE for update in updates)
        (marker,) = (self._first, *updates)[-1].markers
        return marker

    @property
    def words(self):
        return " ".join(word for each in self.drawn("explanation") for word in each.text.split())

    def drawn(self, group):
        return [marker for marker in self.markers if marker.ns == group]

    def entry(self, title):
        """The id of the entry that starts so, or None."""
        return next((e.id for e in self.marker.menu_entries if e.title.startswith(title)), None)

    def choose(self, title):
        wait_for(lambda: self.entry(title))
        self.click(chosen := self.entry(title))
        return chosen

    def click(self, entry_id, event=InteractiveMarkerFeedback.MENU_SELECT):
        marker = self.marker
        assert marker.controls[0].interaction_mode == marker.controls[0].MENU
        self._feedback.publish(
            InteractiveMarkerFeedback(
                client_id="rviz",
                marker_name=marker.name,
                control_name=marker.controls[0].name,
                event_type=event,
                menu_entry_id=entry_id,
            )
        )
