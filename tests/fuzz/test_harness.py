"""A few cases for each target, so that the harness goes on working."""

import pytest
from fuzz.cases import offline, run_case
from fuzz.targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_spoilt_files_are_read_or_refused(name):
    with offline():
        refusals = [run_case(name, seed) for seed in range(20)]
    assert any(refusals)
    assert not all(refusals)
