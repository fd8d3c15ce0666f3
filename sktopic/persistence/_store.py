"""`save` and `load`."""

import os
from pathlib import Path
from typing import Any

from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from sktopic._files.atomic import atomic_write
from sktopic.persistence._archive import RefusedFileError, read_archive, write_archive
from sktopic.persistence._decoding import decode
from sktopic.persistence._encoding import Encoder
from sktopic.persistence._upgrades import UPGRADES, newest_version


def save(estimator: BaseEstimator, path: str | os.PathLike[str]) -> None:
    """Write a fitted model to one file, which later releases can `load`.

    The file holds JSON and arrays, and no pickle. It is written whole or not at all.

    Parameters
    ----------
    estimator : estimator
        One of sktopic's models or transformers, or one of scikit-learn's estimators, such as a
        Pipeline that holds them. Of a fitted search, the best estimator is saved.
    path : str or path
        The file, by convention ``*.sktopic``. One that exists is replaced.

    Raises
    ------
    ValueError
        If the model is not fitted, or holds what cannot be stored, such as a lambda. The
        message names that part.

    Examples
    --------
    >>> import tempfile
    >>> import sktopic
    >>> lda = sktopic.LDA(2, random_state=0).fit(["Cats chase dogs.", "Banks raise loans."])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     sktopic.save(lda, f"{folder}/news.sktopic")
    ...     sktopic.load(f"{folder}/news.sktopic")
    LDA(n_components=2, random_state=0)
    """
    if not isinstance(estimator, BaseEstimator):
        raise TypeError(
            f"save takes a model and then a path, but got a {type(estimator).__name__}."
        )
    check_is_fitted(estimator)
    encoder = Encoder()
    tree = encoder.encode(estimator, (type(estimator).__name__,))
    with atomic_write(path) as file:
        write_archive(file, newest_version(), tree, encoder.arrays)


def load(path: str | os.PathLike[str]) -> Any:
    """Read a model that `save` wrote. Nothing that the file names is run or downloaded.

    Parameters
    ----------
    path : str or path
        The file.

    Returns
    -------
    model : estimator
        The fitted model, whose `transform` gives what the saved one's gave.

    Raises
    ------
    ValueError
        If the file is no saved model, is cut off or altered, or comes from a later release.
    MemoryError
        If it would not fit in memory.

    Examples
    --------
    >>> import tempfile
    >>> import sktopic
    >>> lda = sktopic.LDA(2, random_state=0).fit(["Cats chase dogs.", "Banks raise loans."])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     sktopic.save(lda.set_topic_names(["pets", "money"]), f"{folder}/news.sktopic")
    ...     sktopic.load(f"{folder}/news.sktopic").topic_names_
    {0: 'pets', 1: 'money'}
    """
    path = Path(path).expanduser()
    if path.exists() and not path.is_file():
        raise ValueError(f"{path} is not a file. A saved model is one file, from sktopic.save.")
    with path.open("rb") as file:
        try:
            version, tree, arrays = read_archive(file, newest_version())
            model = decode(tree, arrays, UPGRADES[version - 1 :])
            check_is_fitted(model)
        except RefusedFileError as error:
            raise ValueError(f"{path} {error}") from None
        except MemoryError:
            raise
        except Exception as error:  # zipfile, json and NumPy each fail in their own ways
            cause = str(error) if isinstance(error, ValueError) else repr(error)
            raise ValueError(
                f"{path} is damaged or was altered, so copy or save it again. The cause: "
                f"{cause:.500}"
            ) from error
    return model
