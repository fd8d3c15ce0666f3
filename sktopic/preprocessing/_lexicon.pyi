from collections.abc import Callable, Collection, Hashable, Iterable
from typing import Any

class Lexicon:
    ids: dict[str, int]
    removed_by: set[str]
    def __init__(
        self, settings: Any, stop_words: Collection[str], spared: Collection[str], only_lowers: bool
    ) -> None: ...
    def pack(
        self, pieces: Iterable[Hashable], words_of: Callable[[Hashable], Iterable[str | None]]
    ) -> bytes: ...
    def sift(self, word: str, is_stop_word: bool) -> str | None: ...

def width(word: str) -> int: ...
