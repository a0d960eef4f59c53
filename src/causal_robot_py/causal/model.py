"""A Pyro function, read as a structural causal model."""

from collections.abc import Callable, Collection, Iterable

import numpy as np

from causal_robot_py.causal import limits
from causal_robot_py.causal.run import Batch, Run
from causal_robot_py.causal.survey import Survey
from causal_robot_py.causal.variable import Array, Assignment, Values, Variable
from causal_robot_py.core.errors import InputError


class CausalModel:
    """A function of no arguments, whose sites are the variables.

        def grasp():
            wet = pyro.sample("wet", dist.Bernoulli(0.2))
            grip = pyro.sample("grip", dist.Normal(5.0 - 2.0 * wet, 1.0))
            pyro.deterministic("held", grip > 3.0)

        model = CausalModel(grasp)

    The function is run on many worlds at once: each site returns a tensor of shape
    (worlds, *variable.shape). It may hand those to NumPy, and must draw only with `pyro.sample`.
    """

    def __init__(self, function: Callable[[], object]) -> None:
        survey = Survey(function)
        self.function = function
        self.variables = survey.variables
        self.trial_values = survey.values
        """Each variable in a few hundred worlds drawn from the model."""
        self.width = sum(variable.size for variable in self.variables.values())
        self.batch_size = limits.BATCH_NUMBERS // self.width
        self.max_worlds = limits.MAX_NUMBERS // self.width
        self.noise_width = survey.noise.shape[1]
        self._require_independent_worlds(survey)

    def __getitem__(self, name: str) -> Variable:
        if name not in self.variables:
            known = ", ".join(self.variables)
            raise InputError(f"the model has no variable {name!r}; it has {known:.400}")
        return self.variables[name]

    def require_scalar(self, name: str) -> None:
        """Refuse a variable that has no single mean."""
        if self[name].size != 1:
            raise InputError(f"{name!r} must be a scalar here; it has shape {self[name].shape}")

    def ancestors(self, names: Iterable[str], do: Collection[str] = ()) -> set[str]:
        """These variables and all that they depend on, once those in `do` lose their parents."""
        found = {self[name].name for name in names}
        for name, variable in reversed(self.variables.items()):
            if name in found and name not in do:
                found |= variable.parents
        return found

    def settings(self, do: Assignment | None) -> Values:
        """An intervention, checked."""
        return {name: self[name].setting(value) for name, value in (do or {}).items()}

    def columns(self, names: Iterable[str], *kinds: str) -> Array:
        """A mask of the noise that belongs to those of the variables that are of these kinds."""
        mask = np.zeros(self.noise_width, dtype=bool)
        for name in names:
            mask[self[name].columns] = self[name].kind in kinds
        return mask

    def draw_noise(self, count: int, random: np.random.Generator) -> Array:
        """The noise of `count` worlds, before any evidence."""
        continuous = self.columns(self.variables, "continuous")
        noise = np.empty((self.noise_width, count))
        for column, is_continuous in zip(noise, continuous, strict=True):
            (random.standard_normal if is_continuous else random.random)(out=column)
        return noise.T

    def _require_independent_worlds(self, survey: Survey) -> None:
        """A sum over all worlds, or a hidden random draw, would give wrong answers silently."""
        rows = slice(40, 3, -1)
        again = Run(self.variables, Batch(survey.noise[rows]), self.variables).execute(
            self.function
        )
        for name, variable in self.variables.items():
            first, second = (
                np.nan_to_num(np.asarray(values, dtype=float))
                for values in (survey.values[name][rows], again.get(name, np.inf))
            )
            if not np.allclose(first, second, 1e-5, 100 * np.asarray(variable.tolerance)):
                raise InputError(
                    f"{name!r} changed when the same worlds were run again: a model must draw "
                    "only with pyro.sample, and never reduce over the first axis, the worlds"
                )
