"""How far the robot's sight and aim are off, along the table."""

from typing import Annotated

from pydantic import Field

from causal_robot_py.core.data import Data

Sigma = Annotated[float, Field(ge=0.0, le=1.0)]
Bias = Annotated[float, Field(ge=-1.0, le=1.0)]


class Gaussian(Data):
    """An error along x and y."""

    sigma: tuple[Sigma, Sigma] = (0.0, 0.0)
    """Standard deviations along x and y, in metres."""
    bias: tuple[Bias, Bias] = (0.0, 0.0)
    """Means along x and y, in metres."""

    @classmethod
    def isotropic(cls, sigma: float) -> "Gaussian":
        """No bias, and one spread along both axes."""
        return cls(sigma=(sigma, sigma))


class Noise(Data):
    """The defaults are those that Cannizzaro's thesis measured on an HSR (Table 5.1)."""

    perception: Gaussian = Gaussian.isotropic(0.00469)
    """Where a block is seen, less where it is. Each block's own covariance adds to this."""
    placement: Gaussian = Gaussian.isotropic(0.0157)
    """Where a block lands, less where it was aimed."""

    @classmethod
    def isotropic(cls, perception: float, placement: float) -> "Noise":
        """No bias, and these spreads along both axes."""
        return cls(
            perception=Gaussian.isotropic(perception), placement=Gaussian.isotropic(placement)
        )
