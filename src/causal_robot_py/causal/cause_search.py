"""The search for actual causes, by Halpern's modified definition, in many worlds at once.

A set of candidates flips a world if some alternatives for them all change the outcome, while some
witnesses are held at their real values. A cause is a set that flips, and has no subset that does.
Sets are tried by size. Holding a variable matters only if it would have changed, so witnesses are
added one at a time, in the model's order, from those that did change: that misses none.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from causal_robot_py.causal.candidates import Candidate
from causal_robot_py.causal.replay import Replay
from causal_robot_py.causal.run import Override
from causal_robot_py.causal.variable import Array


class Trials(NamedTuple):
    """Interventions, one to a row."""

    key: Array
    """The world in the high bits, and below them one bit for each candidate in the set."""
    choice: Array
    """By candidate, the place of its alternative, or -1 if it is left alone."""
    held: Array
    """By witness, whether it is held."""

    def take(self, rows: Array | slice) -> "Trials":
        """Some of the rows."""
        return Trials(self.key[rows], self.choice[rows], self.held[rows])


class CauseSearch:
    """Runs when made. It stops once it has tried `budget` interventions.

    Unless `exhaustive`, a world is left as soon as each candidate's smallest cause is known.
    """

    def __init__(
        self,
        replay: Replay,
        outcome: str,
        candidates: Sequence[Candidate],
        witnesses: Sequence[str],
        budget: int,
        *,
        exhaustive: bool,
    ) -> None:
        self._replay, self._model, self._outcome = replay, replay.facts.model, outcome
        self._candidates, self._witnesses, self._budget = candidates, witnesses, budget
        self._bits = 1 << np.arange(len(candidates), dtype=np.int64)
        self._actual = replay()
        # That run found all the cuts of the draws without parents.
        self._reactive = {name for name in replay.needed if self._model[name].parents} | {outcome}
        self._own = np.zeros((replay.count, len(candidates)), dtype=np.int16)
        for column, candidate in enumerate(candidates):
            self._own[:, column] = candidate.place_of(self._actual[candidate.name])
        sizes = np.array([len(candidate.alternatives) for candidate in candidates], dtype=np.int16)
        self._options = sizes - (self._own < sizes)
        self.causes: list[Trials] = []
        """For each cause in each world, one intervention that shows it."""
        self.smallest = np.full(self._own.shape, np.inf)
        """By world and candidate, the size of the smallest cause that it is part of."""
        self.least_possible = np.full(self._own.shape, np.inf)
        """A lower bound on that size, where the search stopped before it was known."""
        self.complete = True
        if not replay.cuts:  # Otherwise the worlds are about to be cut, and searched again.
            self._search(exhaustive)

    def world_of(self, keys: Array) -> Array:
        """The world that each key is about."""
        return keys >> len(self._candidates)

    def _search(self, exhaustive: bool) -> None:
        harmless = np.arange(self._replay.count, dtype=np.int64) << len(self._candidates)
        for size in range(1, len(self._candidates) + 1):
            if not exhaustive:
                harmless = harmless[np.isinf(self.smallest).any(axis=1)[self.world_of(harmless)]]
            survivors = [harmless[:0]]
            for sets in self._grown(harmless):
                survivors.append(sets[~self._flips(sets, size)])
                if not self.complete:
                    self.least_possible[self.world_of(harmless)] = size
                    return
            harmless = np.sort(np.concatenate(survivors))
            if not len(harmless):
                return

    def _grown(self, harmless: Array) -> Iterator[Array]:
        """In batches, the sets larger by one, all of whose subsets are among the harmless."""
        step = self._model.batch_size
        for first in range(0, len(harmless), step):
            keys = harmless[first : first + step]
            later = (keys & self._bits.sum())[:, None] < self._bits
            rows, added = (later & (self._options > 0)[self.world_of(keys)]).nonzero()
            sets = keys[rows] | self._bits[added]
            others = keys[rows] & self._bits.sum()
            while others.any():
                lowest = others & -others
                subsets = sets ^ lowest
                keep = harmless.take(harmless.searchsorted(subsets), mode="clip") == subsets
                sets, others = sets[keep], (others ^ lowest)[keep]
            sets.sort()
            yield from (sets[start : start + step] for start in range(0, len(sets), step))

    def _flips(self, sets: Array, size: int) -> Array:
        """Which of these sorted sets flip their world."""
        flipped = np.zeros(len(sets), dtype=bool)
        for settings in self._settings(sets, flipped):
            pending = [settings]
            while pending:
                trials = pending.pop()
                if trials is not settings:
                    trials = trials.take(~flipped[sets.searchsorted(trials.key)])
                if len(trials.key) > self._budget:
                    self.complete = False
                    return flipped
                if not len(trials.key):
                    continue
                self._budget -= len(trials.key)
                flips, changed = self._run(trials)
                shown = trials.take(flips)
                self._record(shown.take(np.unique(shown.key, return_index=True)[1]), size)
                flipped[sets.searchsorted(shown.key)] = True
                pending += self._with_one_more_witness(trials, changed & ~flips[:, None])
        return flipped

    def _settings(self, sets: Array, flipped: Array) -> Iterator[Trials]:
        """In batches, each way to give all members of a set another value, until it has flipped."""
        worlds = self.world_of(sets)
        members = sets & self._bits[:, None] != 0
        radix = np.where(members, self._options.T.take(worlds, axis=1), 1)
        ways = np.minimum(radix.prod(axis=0, dtype=float), 2.0**62).astype(np.int64)
        tried = 0
        while len(left := ((ways > tried) & ~flipped).nonzero()[0]):
            each = max(1, self._model.batch_size // len(left))
            counts = np.minimum(ways[left] - tried, each)
            rows = np.repeat(left, counts)
            number = tried + np.arange(len(rows)) - np.repeat(counts.cumsum() - counts, counts)
            choice = np.zeros((len(self._bits), len(rows)), dtype=np.int16)
            for column in (self._options.max(axis=0) > 1).nonzero()[0]:
                number, choice[column] = np.divmod(number, radix[column, rows])
            choice += choice >= self._own.T.take(worlds[rows], axis=1)
            choice = (choice + 1) * members.take(rows, axis=1) - 1
            held = np.zeros((len(rows), len(self._witnesses)), dtype=bool)
            yield Trials(sets[rows], choice.T, held)
            tried += each

    def _run(self, trials: Trials) -> tuple[Array, Array]:
        """Whether the outcome flips, and which witnesses changed of their own accord."""
        world = self.world_of(trials.key)
        overrides = {
            candidate.name: Override(choice >= 0, candidate.alternatives.take(choice, axis=0))
            for candidate, choice in zip(self._candidates, trials.choice.T, strict=True)
        }
        for name, held in zip(self._witnesses, trials.held.T, strict=True):
            if held.any():
                where, value = overrides.get(name) or Override(held, self._actual[name][world])
                value[held] = self._actual[name][world[held]]
                overrides[name] = Override(where | held, value)
        values = self._replay(overrides, world, needed=self._reactive)

        def differs(name: str) -> Array:
            return ~self._model[name].same(values[name], self._actual[name][world])

        changed = np.zeros(trials.held.shape, dtype=bool)
        for column, name in enumerate(self._witnesses):
            changed[:, column] = differs(name)
            if name in overrides:
                changed[:, column] &= ~overrides[name].where
        return differs(self._outcome), changed

    def _with_one_more_witness(self, trials: Trials, changed: Array) -> list[Trials]:
        if not changed.any():
            return []
        passed = np.logical_or.accumulate(trials.held[:, ::-1], axis=1)[:, ::-1]
        rows, added = (changed & ~passed).nonzero()
        more = trials.take(rows)
        more.held[np.arange(len(rows)), added] = True
        step = self._model.batch_size
        return [more.take(slice(first, first + step)) for first in range(0, len(rows), step)]

    def _record(self, shown: Trials, size: int) -> None:
        self.causes.append(shown)
        rows, members = (shown.choice >= 0).nonzero()
        where = self.world_of(shown.key)[rows], members
        self.smallest[where] = np.minimum(self.smallest[where], size)
