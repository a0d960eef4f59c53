"""What all open pages share: one link to the robot, and one thread that draws."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from matplotlib.figure import Figure

from causal_robot_py.explanation.pictures import data_address, png
from causal_robot_py.ros.client import Client
from causal_robot_py.ros.controls import Controls
from causal_robot_py.ros.episode_feed import EpisodeFeed, HeardEpisode
from causal_robot_py.ros.live_view import LiveView
from causal_robot_py.ros.notes import Notes
from causal_robot_py.ros.spinning import on_spin_thread


class Desk:
    """Nothing here blocks the web server's loop, which must stay free for an abort."""

    def __init__(self, client: Client, seed: int) -> None:
        node = client.node
        self.client, self.seed = client, seed
        self.feed = on_spin_thread(node, EpisodeFeed, node)
        self.controls = on_spin_thread(node, Controls, node)
        self.notes = Notes(client)
        self.live = LiveView(node)
        self._painter = ThreadPoolExecutor(1)  # Matplotlib is not safe on several threads.

    async def draw(self, make: Callable[[], Figure]) -> tuple[Figure, str]:
        """A figure, and the `src` that shows it."""

        def paint() -> tuple[Figure, str]:
            figure = make()
            return figure, data_address(png(figure))

        return await asyncio.wrap_future(self._painter.submit(paint))

    def close(self) -> None:
        """Stop a motion that began here, and stop listening."""
        self.controls.close()
        self.live.close()
        self._painter.shutdown(cancel_futures=True)


class Selection:
    """The episode and the placement that one page shows. A new episode takes over."""

    def __init__(self, feed: EpisodeFeed) -> None:
        self._feed = feed
        self._episode = self._newest = ""
        self._step: int | None = None

    @property
    def heard(self) -> HeardEpisode | None:
        """None before the first episode."""
        episodes = self._feed.episodes
        newest = next(reversed(episodes), "")
        if newest != self._newest or self._episode not in episodes:
            self._newest = newest
            self.choose(newest)
        return episodes.get(self._episode)

    @property
    def step(self) -> int | None:
        """Counted from 1; None for the last."""
        return self._step if self.heard else None

    def choose(self, episode: str, step: int | None = None) -> None:
        """Show another."""
        self._episode, self._step = episode, step
