from importlib.util import find_spec

# Without the extra, test_models.py skips with that reason.
collect_ignore = [] if find_spec("skorch") else ["test_checkpoints.py", "test_network.py"]
