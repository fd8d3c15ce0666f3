"""Changes to the word-topic counts, packed for sending over the network."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Changes(NamedTuple):
    """A bit for each count that tells whether it changed, and the changes in the narrowest type."""

    bits: NDArray[np.uint8]
    values: NDArray[Any]

    @classmethod
    def of(cls, table: NDArray[Any]) -> "Changes":
        """Pack a table of whole numbers."""
        changed = table.ravel() != 0
        values = table.ravel()[np.flatnonzero(changed)]
        largest = max(int(values.max(initial=0)), -int(values.min(initial=0)))
        return cls(np.packbits(changed), values.astype(np.min_scalar_type(-largest - 1)))

    @property
    def n_bytes(self) -> int:
        """The number of bytes that are sent."""
        return self.bits.nbytes + self.values.nbytes

    def add_to(self, table: NDArray[Any]) -> None:
        """Unpack into a contiguous table."""
        changed = np.unpackbits(self.bits, count=table.size).view(bool)
        table.reshape(-1)[np.flatnonzero(changed)] += self.values
