"""Run pickled calls of the kernels, and print a digest of each one's results. Needs only NumPy."""

import hashlib
import pickle
import sys
from importlib import import_module
from pathlib import Path
from threading import Event
from typing import Any


def make(kernels: Any, value: Any) -> Any:
    """Replace each dict, which describes an object of the kernels, by that object."""
    if isinstance(value, list):
        return [make(kernels, item) for item in value]
    if not isinstance(value, dict):
        return value
    keywords = {name: make(kernels, item) for name, item in value["keywords"].items()}
    return getattr(kernels, value["kind"])(*make(kernels, value["arguments"]), **keywords)


if __name__ == "__main__":
    kernels = import_module(f"sktopic.gibbs._kernels._{sys.argv[1]}")
    for description, method, results in pickle.loads(Path(sys.argv[2]).read_bytes()):
        getattr(make(kernels, description), method)(Event())
        if not all(array.any() for array in results):
            sys.exit(f"{description['kind']} left a result empty.")
        print(hashlib.sha256(b"".join(array.tobytes() for array in results)).hexdigest())
