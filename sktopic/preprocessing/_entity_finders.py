"""Three ways to find the mentions of entities in a text."""

import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from functools import lru_cache, partial
from typing import Any
from urllib.parse import unquote

from sktopic._utils.extras import import_extra
from sktopic._utils.http import with_retries
from sktopic.preprocessing._encoder import resolve_model

Mention = tuple[int, int, str]  # start, end and entity
Finder = Callable[[str], Iterable[Mention]]

# A word with its marks; or one character, of punctuation or of a script without spaces.
_TOKEN = r"(?V1)[\w--[\p{Han}\p{Hiragana}\p{Katakana}]]+|\S"
OVERLAP = 64  # tokens, between the windows of a long text
# Characters that Spotlight may collapse into one space when it quotes a mention.
_GAP = r"[\s_\u200e\u200f\u202a-\u202c]+"


def by_names(names: Collection[str] | Mapping[str, str]) -> Finder:
    """Match token by token, so that time does not grow with the number of names."""
    import regex

    pairs = list(names.items() if isinstance(names, Mapping) else zip(names, names, strict=True))
    if isinstance(names, str) or not all(
        isinstance(x, str) and x.strip() for p in pairs for x in p
    ):
        raise ValueError("names must be a list of strings, none of them blank, or a dict of such.")
    token = regex.compile(_TOKEN)
    entities = {tuple(token.findall(spelling)): entity for spelling, entity in pairs}
    beginnings = {tokens[:n] for tokens in entities for n in range(1, len(tokens) + 1)}

    def find(text: str) -> Iterator[Mention]:
        matches = list(token.finditer(text))
        for first, opening in enumerate(matches):
            tokens: tuple[str, ...] = ()
            for last in range(first, len(matches)):
                if (tokens := (*tokens, matches[last][0])) not in beginnings:
                    break
                if tokens in entities:
                    yield opening.start(), matches[last].end(), entities[tokens]

    return find


def by_model(model: str | os.PathLike[str], confidence: float) -> Finder:
    """Find entities with a token classifier, in overlapping windows."""
    tagger = _load(resolve_model(model))

    def find(text: str) -> Iterator[Mention]:
        for found in tagger(text.encode(errors="replace").decode()):
            if found["score"] >= confidence:
                yield found["start"], found["end"], text[found["start"] : found["end"]]

    return find


def by_spotlight(url: str, confidence: float, support: int, timeout: float, retries: int) -> Finder:
    """Ask a DBpedia Spotlight server's ``annotate`` service."""
    import requests

    if not url.lower().startswith(("http://", "https://")):
        raise ValueError(f"spotlight_url must start with http:// or https://, unlike {url!r}.")
    session = requests.Session()

    def ask(text: str) -> Any:
        answer = session.post(
            url,
            {"text": text, "confidence": confidence, "support": support},
            headers={"Accept": "application/json"},
            timeout=float(timeout),
            allow_redirects=False,  # texts go only where the user said
        )
        if answer.status_code != 200:
            cause = answer.text.strip().partition("\n")[0][:300]  # a stack trace follows
            status = f"it answered {answer.status_code} {answer.reason}"
            raise requests.HTTPError(f"{status}, {cause!r}" if cause else status, response=answer)
        return answer

    def find(text: str) -> list[Mention]:
        if max(text) <= " ":  # control characters, which the server refuses as no text
            return []
        text = text.encode(errors="replace").decode()
        try:
            answer = with_retries(partial(ask, text), int(retries))
        except OSError as error:
            cure = (
                f"Mend the server, or the text that starts {text[:60]!r}"
                if getattr(getattr(error, "response", None), "status_code", None) == 400
                else "Check that it runs and that the address ends in /annotate, or raise "
                "timeout and retries"
            )
            raise OSError(f"The Spotlight server at {url} failed: {error}. {cure}.") from None
        try:
            return list(_mentions(text, answer.json().get("Resources") or []))
        except (AttributeError, LookupError, TypeError, ValueError):
            raise OSError(
                f"The answer from {url} is not Spotlight's, for this text: {answer.text[:200]!r}."
            ) from None

    return find


def _mentions(text: str, resources: Any) -> Iterator[Mention]:
    # The server's offsets are in UTF-16 units, so a character such as an emoji counts twice.
    places = [i for i, character in enumerate(text) for _ in range(1 + (character > "\uffff"))]
    text = text.replace("’", "'")  # as the server does first
    for resource in [resources] if isinstance(resources, dict) else resources:
        start = places[int(resource["@offset"])]
        words = re.split(_GAP, str(resource["@surfaceForm"]).replace("’", "'"))
        if not (found := re.compile(_GAP.join(map(re.escape, words))).match(text, start)):
            raise ValueError
        yield start, found.end(), unquote(resource["@URI"].split("/resource/", 1)[-1])


@lru_cache(maxsize=1)
def _load(name: str) -> Any:
    transformers = import_extra("transformers", "embeddings")
    import_extra("torch", "embeddings")
    try:
        return transformers.pipeline(
            "token-classification",
            model=name,
            aggregation_strategy="first",  # so that no word is cut in two
            stride=OVERLAP,
            trust_remote_code=False,
        )
    except OSError as error:
        raise OSError(
            f"The entity model {name!r} could not be loaded. Check its name and the network, or "
            f"pass a folder that holds it. The cause: {error}"
        ) from error
