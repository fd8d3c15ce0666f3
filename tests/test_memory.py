from unittest.mock import Mock

import psutil
import pytest

from sktopic._utils.memory import require_memory


@pytest.mark.parametrize("error", [RuntimeError("PdhAddEnglishCounterW failed"), OSError()])
def test_swap_that_cannot_be_measured_counts_as_none(error, monkeypatch):
    monkeypatch.setattr(psutil, "swap_memory", Mock(side_effect=error))
    monkeypatch.setattr(psutil, "virtual_memory", lambda: Mock(available=2**27))
    require_memory(2**27, "This", "")
    with pytest.raises(MemoryError, match=r"only 0\.1 GiB"):
        require_memory(2**27 + 1, "This", "")
