"""Why evidence gave no answer."""

from causal_robot_py.core.errors import InputError


class EvidenceError(InputError):
    """The model has no worlds to offer for this evidence."""


class ImpossibleEvidenceError(EvidenceError):
    """The evidence is proven to have no chance under the model."""


class TooFewSamplesError(EvidenceError):
    """Too few sampled worlds fit the evidence: it is rare, or impossible without proof."""


class UnsolvableEvidenceError(EvidenceError):
    """A continuous equation was observed, and cannot be solved for its noise."""
