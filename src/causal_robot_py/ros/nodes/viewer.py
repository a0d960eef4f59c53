"""`viewer`: shows the latest episode in RViz, and offers a menu on the tower."""

import itertools
import random
import time
from collections.abc import Iterator
from functools import partial

from visualization_msgs.msg import MarkerArray

from causal_robot_py.core.events import QuestionAnswered
from causal_robot_py.core.explanation import Question, QuestionKind
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import Block
from causal_robot_py.explanation.timeline import in_words
from causal_robot_py.explanation.wording import percent
from causal_robot_py.files.robot import load_robot
from causal_robot_py.ros import markers, qos
from causal_robot_py.ros.controls import Controls
from causal_robot_py.ros.episode_feed import EpisodeFeed, HeardEpisode
from causal_robot_py.ros.menu_server import Entry, MenuServer
from causal_robot_py.ros.node import SuiteNode
from causal_robot_py.ros.wall_timer import every
from causal_robot_py.stacking.tower import intended_tower

_QUESTIONS: dict[QuestionKind, str] = {
    "decision": "Explain the decision",
    "describe": "Describe the episode",
    "outcome": "Explain the outcome",
    "least-change": "Find the least change",
}
_ABORT, _DECIDE, _FIRST_QUESTION = 1, 2, 3
_CONFIRM_SECONDS = 15
_WARNING = "To decide, the arm moves out of view and the head turns. Confirm it in the menu."
_HEADROOM = 0.15


class ViewerNode(SuiteNode):
    """Publishes `tower_markers`, and serves the interactive marker `tower_menu`.

    An entry that moves the robot exists only while what it will do is on show, under an id that
    is never used again. So neither a stray click nor a stale menu starts a motion.
    """

    SECTIONS = ("robot", "table", "blocks", "noise")

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._frame = load_robot(self.settings.robot).frame
        self._is_stale = True
        self._episode = ""
        self._feed = EpisodeFeed(self, self._invalidate)
        self._controls = Controls(self, self._invalidate)
        self._markers = self.create_publisher(MarkerArray, "tower_markers", qos.LATEST)
        self._menu = MenuServer(self, "tower_menu")
        # A menu may also outlive this node, so the next must not count from the same number.
        self._fresh_ids = itertools.count(random.randrange(100, 2**30))
        self._offer: tuple[object, int] = (None, 0)
        self._confirm_by: float | None = None
        every(self, 0.2, self._refresh)

    def has_work_left(self) -> bool:
        """A motion that began in the menu ends with this node."""
        self._controls.cancel()
        return bool(self._controls.status)

    def _invalidate(self) -> None:
        self._is_stale = True

    def _refresh(self) -> None:
        if self._confirm_by and time.monotonic() > self._confirm_by:
            self._confirm_by, self._is_stale = None, True
        if not self._is_stale:
            return
        self._is_stale = False
        heard = self._feed.latest
        if heard and heard.episode.id != self._episode:
            self._episode, self._controls.trouble = heard.episode.id, ""
        tower = self._tower(heard)
        drawn = [markers.table_marker(self.settings.table)]
        for block in heard.scene.blocks if heard and heard.scene else ():
            drawn += markers.block_markers(block, self.settings.noise.perception)
        if heard and heard.steps and not heard.steps[-1].judgement:
            drawn += markers.decision_markers(heard.steps[-1])
        above = (*tower[-1].pose.xy, tower[-1].top + _HEADROOM)
        drawn.append(markers.words_marker(self._words(heard), above))
        self._markers.publish(markers.replacing(self._frame, drawn))
        self._menu.show(self._frame, markers.handle_marker(tower), list(self._entries(heard)))

    def _tower(self, heard: HeardEpisode | None) -> list[Block]:
        """As it was meant to be; before any decision, a block where the robot looks."""
        if heard and heard.steps:
            return list(intended_tower(heard.steps[-1]))
        table, side = self.settings.table, self.settings.blocks.size
        pose = Pose.upright(*table.focus, table.height + side / 2)
        return [Block(id=0, pose=pose, size=(side, side, side))]

    def _words(self, heard: HeardEpisode | None) -> str:
        if self._confirm_by:
            return _WARNING
        if self._controls.trouble:
            return self._controls.trouble
        if not heard:
            return self._controls.status or "Right-click the box for the menu."
        last = heard.episode.payloads[-1]
        if isinstance(last, QuestionAnswered):
            return last.explanation.text
        return in_words(heard.events[-1])

    def _entries(self, heard: HeardEpisode | None) -> Iterator[Entry]:
        yield Entry(_ABORT, "Abort", self._abort)
        if heard:
            for number, (kind, title) in enumerate(_QUESTIONS.items(), _FIRST_QUESTION):
                ask = partial(self._controls.ask, Question(kind=kind), heard.episode.id)
                yield Entry(number, title, ask)
        if self._controls.status:
            return
        yield Entry(_DECIDE, "Decide...", self._warn)
        if self._confirm_by:
            yield Entry(self._id_of(self._confirm_by), "Confirm: move and look", self._decide)
        elif heard and (decision := heard.waiting):
            title = f"Execute: place block {decision.block} ({percent(decision.p_stable)})"
            execute = partial(self._controls.execute, heard.episode.id)
            yield Entry(self._id_of((heard.episode.id, decision.scene_id)), title, execute)

    def _id_of(self, offer: object) -> int:
        if offer != self._offer[0]:
            self._offer = (offer, next(self._fresh_ids))
        return self._offer[1]

    def _warn(self) -> None:
        self._confirm_by, self._is_stale = time.monotonic() + _CONFIRM_SECONDS, True

    def _decide(self) -> None:
        self._confirm_by = None
        self._controls.decide()

    def _abort(self) -> None:
        self._confirm_by = None
        self._controls.abort()
