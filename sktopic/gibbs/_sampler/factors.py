"""Factors, which multiply LDA's conditional and may be re-estimated as the chain runs."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

from sktopic._utils.types import Floats
from sktopic.gibbs._sampler.chain import Chain
from sktopic.gibbs._sampler.modifiers import Modifiers, Rows, Term


class Factor(ABC):
    """A model's extension of LDA. `modify` is called at least before every tenth sweep."""

    couples = False  # whether documents read each other's counts
    changes_every_sweep = False
    supervises = False  # whether it gives training documents fewer topics than new ones get
    suits_clusters = False  # whether a default fit may start from clusters, and so be tempered
    fewest_sweeps = 0  # that a tempered chain needs to take it in
    # What a checkpoint must hold. All else is learned afresh at every hundredth sweep.
    memory: ClassVar[tuple[str, ...]] = ()

    @abstractmethod
    def modify(self, modifiers: Modifiers, chain: Chain, alpha: Floats) -> None:
        """Learn from the chain's state, if it is time to, and fill in this factor's part."""


@dataclass
class FixedDocumentFactor(Factor):
    """A factor for each document that never changes."""

    rows: Rows
    supervises = True

    def modify(self, modifiers: Modifiers, chain: Chain, alpha: Floats) -> None:
        """Set the documents' factors."""
        modifiers.doc_factors = self.rows


@dataclass
class FixedTerm(Factor):
    """Edges whose factor has nothing to learn."""

    term: Term
    couples = supervises = suits_clusters = True

    def modify(self, modifiers: Modifiers, chain: Chain, alpha: Floats) -> None:
        """Add the term."""
        modifiers.terms.append(self.term)


def gather(factors: Sequence[Factor], chain: Chain, alpha: Floats) -> Modifiers:
    """Collect the factors' modifiers for the next sweeps."""
    modifiers = Modifiers()
    for factor in factors:
        factor.modify(modifiers, chain, alpha)
    return modifiers
