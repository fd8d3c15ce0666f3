"""The lists of words that come with the package."""

from functools import cache
from importlib.resources import files


@cache
def read_lines(name: str) -> list[str]:
    """Return the lines of a text file in this folder."""
    return files(__package__).joinpath(name).read_text(encoding="utf-8").splitlines()


def words_for(language: str, name: str) -> set[str]:
    """Return a language's words, from a file whose lines each start with a language's code."""
    lines = map(str.split, read_lines(name))
    return {word for code, *words in lines if code == language for word in words}
