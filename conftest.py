"""A test that needs a missing extra skips with that reason; in CI it fails."""

import os
import re
import sys

import pytest
from joblib import cpu_count

collect_ignore = ["sktopic/neural/_torch"]  # imports PyTorch, and has no examples
# tests/ is on the path, and sentence-transformers 3 would take tests/datasets for Hugging Face's.
sys.modules.setdefault("datasets", None)
os.environ["SKTOPIC_EMBEDDING_CACHE"] = ""  # or the commands would write to the home folder


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """Count the cores that this process may use. In a container, xdist counts the host's."""
    return cpu_count()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """Look for the error of `import_extra`, wherever a test or an example met it."""
    report = yield
    if report.failed and not os.environ.get("SKTOPIC_FAIL_ON_SKIP"):
        found = re.search(r"Error: This needs .* sktopic's '(\w+)' extra", report.longreprtext)
        if found:
            report.outcome = "skipped"
            report.longrepr = str(item.path), 0, f"needs the {found[1]} extra"
    return report


@pytest.fixture(autouse=True)
def close_figures():
    """Close what an example drew, or Matplotlib would soon warn of too many figures."""
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")
