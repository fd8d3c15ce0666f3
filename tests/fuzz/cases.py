"""One case of fuzzing, which a target's name and a seed decide."""

import os
import sys
import warnings
from contextlib import ExitStack, chdir, contextmanager, redirect_stderr, redirect_stdout, suppress
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from unittest import mock

import pytest
from fuzz.targets import TARGETS


@contextmanager
def offline():
    """Keep whatever a spoilt file names, an encoder or a URL, from being reached or loaded."""
    refuse = mock.Mock(side_effect=OSError("no network while fuzzing"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HUB_OFFLINE", "1")
        for name in "connect", "connect_ex", "sendto":
            patch.setattr(f"socket.socket.{name}", refuse)
        for name in "getaddrinfo", "gethostbyname":
            patch.setattr(f"socket.{name}", refuse)
        for module in "sentence_transformers", "transformers":
            patch.setitem(sys.modules, module, None)
        yield
    assert not refuse.called, "A file made sktopic try the network."


def run_case(name, seed):
    """Return the refusal, or None if the file was read; raise a finding. Needs `offline`."""
    target, rng = TARGETS[name], Random(seed)
    file_name, content = target.spoil(rng)
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory())).resolve()
        nowhere = stack.enter_context(Path(os.devnull).open("w", encoding="utf-8"))
        for context in chdir(folder), redirect_stdout(nowhere), redirect_stderr(nowhere):
            stack.enter_context(context)
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        (path := folder / file_name).write_bytes(content)
        try:
            result = target.read(path, rng)
        except ValueError as error:
            if str(folder) not in str(error):
                raise  # a library's own words, which do not say where to look
            assert path.read_bytes() == content, "A refused file was changed."
            return error
        with suppress(ValueError):
            target.use(result)
    return None
