from importlib.util import find_spec

# Without the extra, test_models.py skips with that reason.
NEED_PYTORCH = ["test_checkpoints.py", "test_devices.py", "test_network.py"]
collect_ignore = [] if find_spec("skorch") else NEED_PYTORCH
