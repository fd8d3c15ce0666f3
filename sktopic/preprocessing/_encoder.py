"""The transformer from texts to sentence embeddings."""

import hashlib
import math
import os
import re
from collections.abc import Sequence
from functools import lru_cache
from numbers import Integral
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags

from sktopic._data.texts import require_texts
from sktopic._utils.compat import Interval
from sktopic._utils.device import find_device
from sktopic._utils.extras import import_extra
from sktopic._utils.progress import progress_bar
from sktopic.preprocessing._detection import Sample
from sktopic.preprocessing._embedding_cache import EmbeddingCache
from sktopic.preprocessing._languages import name_languages

Vectors = NDArray[np.float32]
ENGLISH_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
WITHOUT_PROMPTS = ENGLISH_MODEL, MULTILINGUAL_MODEL
# E5 was trained with a prompt that only its model card names. This is the one for features.
E5_NAME, E5_PROMPT = r"(?i)(multilingual-)?e5-(small|base|large)(-v2|-unsupervised)?", "query: "
# The most between two updates of the progress bar and the cache.
BATCHES_PER_STEP, CHARACTERS_PER_STEP = 16, 200_000
CACHE_VARIABLE = "SKTOPIC_EMBEDDING_CACHE"


class SentenceEncoder(TransformerMixin, BaseEstimator):
    """Embed texts, or the words of a vocabulary, with a sentence-transformers model.

    The model is loaded on first use and shared by all copies in a process, so the encoder
    is cheap to clone and to pickle. A text longer than the model's window is cut into chunks,
    whose vectors are averaged, weighted by their lengths.

    It needs the ``embeddings`` extra.

    Parameters
    ----------
    model : "auto", str or path, default="auto"
        A folder, or the name of a model on huggingface.co, which is downloaded once. Code
        that comes with a model is never run. "auto" is ``all-MiniLM-L6-v2`` for English. For
        any other language, `fit` chooses ``paraphrase-multilingual-MiniLM-L12-v2``; that is
        all that `fit` is needed for.
    prompt : str or None, default="auto"
        What is put before each chunk; "" for nothing. "auto" is the model's default prompt if
        it has one, and "query: " for a model or folder named like ``e5-small-v2`` or
        ``multilingual-e5-base``. None, which files of version 1 get, leaves the default prompt to
        sentence-transformers, and keeps no room for it in the window.
    batch_size : int, default=32
        How many chunks go through the model at once.
    device : str, default="auto"
        Such as "cpu" or "cuda". "auto" takes a GPU if there is one.
    cache_dir : path, default=None
        A folder in which to keep the vectors, by model, prompt and text. Processes may share it.
        None means the folder that ``SKTOPIC_EMBEDDING_CACHE`` names, and else no cache.
    verbose : int or bool, default=0
        Whether to show a progress bar with the time left.

    Attributes
    ----------
    model_ : str
        The model that `fit` chose, if `model` is "auto".

    References
    ----------
    N. Reimers and I. Gurevych, "Sentence-BERT", EMNLP, 2019.

    Examples
    --------
    >>> from sktopic.preprocessing import SentenceEncoder
    >>> encoder = SentenceEncoder("sentence-transformers/all-MiniLM-L6-v2")
    >>> encoder.transform(["A cat sat.", "Rates rose."]).shape  # doctest: +SKIP
    (2, 384)
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "model": [str, os.PathLike],
        "prompt": [str, None],
        "batch_size": [Interval(Integral, 1, None, closed="left")],
        "device": [str],
        "cache_dir": [str, os.PathLike, None],
        "verbose": ["verbose"],
    }

    def __init__(
        self,
        model: str | os.PathLike[str] = "auto",
        *,
        prompt: str | None = "auto",
        batch_size: int = 32,
        device: str = "auto",
        cache_dir: str | os.PathLike[str] | None = None,
        verbose: int | bool = 0,
    ) -> None:
        self.model = model
        self.prompt = prompt
        self.batch_size = batch_size
        self.device = device
        self.cache_dir = cache_dir
        self.verbose = verbose

    def fit(self, X: Any = None, y: object = None) -> Self:
        """Choose the model by the language of the texts, unless one is named."""
        self._validate_params()
        if self.model == "auto" and X is not None:
            self.model_ = model_for(languages_in(X))
        return self

    @property
    def _model(self) -> str | os.PathLike[str]:
        return getattr(self, "model_", ENGLISH_MODEL) if self.model == "auto" else self.model

    def transform(self, X: Any) -> Vectors:
        """Return a vector for each string, token list, or row of a table's ``text`` column."""
        self._validate_params()
        texts = _strings(X)
        is_unsettled = self.model == "auto" and not hasattr(self, "model_")
        if is_unsettled and (languages := languages_in(texts))[0] != "en":
            # Choosing anew for each call would give vectors that cannot be compared.
            raise ValueError(
                f"The texts are in {name_languages(languages)}, which the English model cannot "
                f"read. Call fit or fit_transform first, or pass model={MULTILINGUAL_MODEL!r}."
            )
        distinct = list(dict.fromkeys(texts))
        cache = None
        if folder := self.cache_dir or os.environ.get(CACHE_VARIABLE):
            cache = EmbeddingCache(Path(folder).expanduser(), self._cache_key())
        vectors = cache.get(distinct) if cache else {}

        # Texts of like length waste the least on padding.
        missing = sorted((text for text in distinct if text not in vectors), key=len, reverse=True)
        most, start = BATCHES_PER_STEP * int(self.batch_size), 0
        with progress_bar(len(missing), "Embedding", "text", bool(self.verbose)) as bar:
            while start < len(missing):
                step = min(most, 1 + CHARACTERS_PER_STEP // (1 + len(missing[start])))
                part, start = missing[start : start + step], start + step
                new = dict(zip(part, self._embed(part), strict=True))
                if cache:
                    cache.put(new)
                vectors |= new
                bar.update(len(part))
        if not texts:
            return self._embed([""])[:0]
        return np.array([vectors[text] for text in texts], dtype=np.float32)

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """Return ``sentenceencoder0``, ``sentenceencoder1`` and so on."""
        width = self._embed([""]).shape[1]
        return np.array([f"sentenceencoder{i}" for i in range(width)], dtype=object)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.string = True
        tags.input_tags.two_d_array = False
        return tags

    def _cache_key(self) -> str:
        """Return what, besides its text, a vector depends on. The model need not be loaded."""
        identity = _identify(self._model)
        has_none = self.prompt == "auto" and self._model in WITHOUT_PROMPTS
        return identity if has_none or self.prompt is None else f"{identity} {self.prompt!a}"

    def _prompt_for(self, network: Any) -> str | None:
        if self.prompt != "auto":
            return self.prompt
        if own := network.prompts.get(network.default_prompt_name):
            return str(own)
        is_e5 = re.fullmatch(E5_NAME, Path(resolve_model(self._model)).name)
        return E5_PROMPT if is_e5 else None

    def _embed(self, texts: Sequence[str]) -> Vectors:
        network = _load(resolve_model(self._model), self.device, _identify(self._model))
        prompt = self._prompt_for(network)
        pieces = [_chunks(network, text, prompt or "") for text in texts]
        chunks, lengths = zip(*(chunk for piece in pieces for chunk in piece), strict=True)
        # The library batches by characters, and then spends a fifth of its time on padding.
        order, size = np.argsort(lengths, kind="stable"), int(self.batch_size)
        batches = ([chunks[i] for i in order[a : a + size]] for a in range(0, len(order), size))
        options = {"prompt": prompt, "batch_size": size, "show_progress_bar": False}
        made = np.vstack([network.encode(batch, **options) for batch in batches])
        vectors = made[order.argsort()].astype(np.float32)
        parts = np.split(vectors, np.cumsum([len(piece) for piece in pieces])[:-1])
        return np.array(
            [
                _average(part, [n for _, n in piece])
                for part, piece in zip(parts, pieces, strict=True)
            ]
        )


def model_for(languages: Sequence[str]) -> str:
    """Return the name of the default model for a corpus in these languages."""
    return ENGLISH_MODEL if set(languages) <= {"en"} else MULTILINGUAL_MODEL


def languages_in(X: Any) -> tuple[str, ...]:
    """Return the languages of texts or token lists."""
    return Sample.of(_strings(X)).languages


def _strings(X: Any) -> list[str]:
    return [text if isinstance(text, str) else " ".join(text) for text in require_texts(X)]


def _chunks(network: Any, text: str, prompt: str = "") -> list[tuple[str, int]]:
    """Cut a text into near-equal pieces that fit after the prompt; give each one's tokens."""
    text = text.encode(errors="replace").decode()  # lone surrogates crash the tokeniser
    tokenizer, window = network.tokenizer, getattr(network, "max_seq_length", None) or math.inf
    if window == math.inf or not hasattr(tokenizer, "num_special_tokens_to_add"):
        return [(text, 1)]  # static embeddings have no window

    def count(string: str) -> int:
        return len(tokenizer(string, add_special_tokens=False, verbose=False)["input_ids"])

    n_prompt = count(prompt) if prompt else 0
    if (room := window - tokenizer.num_special_tokens_to_add() - n_prompt) < 1:
        raise ValueError(
            f"The prompt has {n_prompt:,} tokens, and leaves no room for a text in the model's "
            f"window of {window:,}. Pass a shorter prompt."
        )
    n_tokens = max(count(prompt + text) - n_prompt, 0)  # a token may span the two
    if n_tokens <= room or len(text) < 2:
        return [(text, n_tokens)]
    n_pieces = min(-(-n_tokens // room), len(text))
    cuts = [0]
    for i in range(1, n_pieces):
        cut = len(text) * i // n_pieces
        space = text.rfind(" ", max(cuts[-1] + 1, cut - 40), cut + 1)
        cuts.append(space if space > 0 else cut)
    # Pieces equal in characters may differ in tokens, so each is checked again.
    ends = [*cuts[1:], len(text)]
    pieces = (text[a:b] for a, b in zip(cuts, ends, strict=True))
    return [chunk for piece in pieces for chunk in _chunks(network, piece, prompt)]


def _average(vectors: Vectors, weights: list[int]) -> Vectors:
    """Average, keeping the usual length, which a plain mean would shrink in long texts."""
    if len(vectors) == 1:
        return vectors[0]
    mean = np.average(vectors, axis=0, weights=weights)
    length = np.average(np.linalg.norm(vectors, axis=1), weights=weights)
    return (mean * length / (np.linalg.norm(mean) or 1)).astype(np.float32)


def resolve_model(model: str | os.PathLike[str]) -> str:
    """Return a folder's full path, or a name on the hub as it is."""
    folder = Path(model).expanduser()
    if folder.is_dir():
        return str(folder.resolve())
    if not isinstance(model, str) or folder.is_absolute() or model.startswith((".", "~")):
        raise FileNotFoundError(f"There is no model folder at {folder}.")
    return model


def _identify(model: str | os.PathLike[str]) -> str:
    """Return a model's name; or for a folder, a value that changes when its files do."""
    name = resolve_model(model)
    files = sorted(path for path in Path(name).rglob("*") if path.is_file())
    marks = [(str(path), path.stat().st_size, path.stat().st_mtime_ns) for path in files]
    return hashlib.sha256(ascii((name, marks)).encode()).hexdigest()


@lru_cache(maxsize=2)
def _load(name: str, device: str, identity: str) -> Any:
    library = import_extra("sentence_transformers", "embeddings")
    if device == "auto":  # the library would pick a GPU without checking that it works
        device = find_device(library.util.get_device_name(), or_cpu=True)
    try:
        network = library.SentenceTransformer(name, device=device, trust_remote_code=False)
    except OSError as error:
        raise OSError(
            f"The sentence encoder {name!r} could not be loaded. Check its name and the "
            f"network, or pass a folder that holds it. The cause: {error}"
        ) from error
    if hasattr(network.tokenizer, "no_truncation"):  # a static model's may drop a long text's end
        network.tokenizer.no_truncation()
    return network
