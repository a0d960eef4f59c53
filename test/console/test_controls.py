"""The operator's link to a robot that is not all there."""

import os
from contextlib import closing
from unittest import mock

import pytest
from builtin_interfaces.msg import Time
from recorded_logs import short_episode
from stopping import wait_for

from causal_robot_py.bringup.isolation import local_environment, private_domain
from causal_robot_py.core.events import OperatorNoted
from causal_robot_py.ros.client import connect
from causal_robot_py.ros.controls import NO_ANSWER, Controls
from causal_robot_py.ros.episode_feed import EpisodeFeed
from causal_robot_py.ros.event_log import EventLog
from causal_robot_py.ros.spinning import on_spin_thread


@pytest.fixture(scope="module")
def node():
    with (
        private_domain(None) as domain,
        mock.patch.dict(os.environ, local_environment(os.environ, domain), clear=True),
        connect() as client,
    ):
        yield client.node


def test_an_abort_that_no_executor_hears_says_so_and_withdraws_our_goal(node):
    with closing(on_spin_thread(node, Controls, node)) as controls:
        controls.decide()
        assert controls.status
        assert controls.abort().result(timeout=60) is False
        wait_for(lambda: not controls.status)
        assert controls.trouble == NO_ANSWER


def test_episodes_keep_their_order_whatever_their_stamps_and_early_remarks(node):
    feed, events = on_spin_thread(node, EpisodeFeed, node), on_spin_thread(node, EventLog, node)
    events.log("second", OperatorNoted(operator="a", text="b"))
    for name, seconds in (("first", 500), ("second", 1)):
        for payload in short_episode(name).payloads:
            events.log(name, payload, Time(sec=seconds))
    wait_for(lambda: sum(len(each.events) for each in feed.episodes.values()) == 9)
    assert list(feed.episodes) == ["first", "second"]
    assert feed.latest.episode.id == "second"
