from collections.abc import Callable, Collection, Hashable, Iterable
from typing import Any

_WordsOf = Callable[[Hashable], Iterable[str | None]]

class Lexicon:
    def __init__(
        self,
        settings: Any,
        stop_words: Collection[str],
        spared: Collection[str],
        only_lowers: bool,
        findings: Any,
    ) -> None: ...
    def add_pieces(self, pieces: Iterable[Hashable], words_of: _WordsOf) -> None: ...
    def add_text(self, text: str, table: bytes, words_of: _WordsOf) -> None: ...
    def sift(self, word: str, is_stop_word: bool) -> str | None: ...

def width(word: str) -> int: ...
