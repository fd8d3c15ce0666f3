"""Which column holds the documents, judged by its cells and then by its heading."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from sktopic._files.cells import WORD, kind_of
from sktopic._files.headings import DOCUMENT_WORD, TEXT_WORD, words_of
from sktopic._files.sheet import plain_name
from sktopic.datasets._surveys import wordings_of

TEXT_NAMES = frozenset(
    """abstract answer article body comment content description doc document feedback full_text
    message post response review sentence text tweet""".split()  # noqa: SIM905
)
TEXT_NAMES |= {f"{name}s" for name in TEXT_NAMES}
FEWEST_WORDS_IN_PROSE = 2.5  # on average: more than names and categories have
FEW_OPTIONS, MOST_OPTIONS = 5, 10  # of a closed question
LONGEST_NAME = 4  # in words, on average
CLEAR_LEAD = 4  # times the words of the next best column

Content = Literal["open", "closed", "scale", "names", "list"]
_SCALE = re.compile(
    r"(?:(?:very|somewhat|slightly|strongly|extremely|moderately|fairly|quite|mostly|completely"
    r"|neither|nor|or|not|at|all|neutral|(?:dis|un)?(?:satisfied|agree|likely|important|happy)"
    r"|sehr|eher|weder|noch|(?:un)?zufrieden|stimme|trifft|voll|und|ganz|nicht|zu)\b\W*)+"
)
# Headings, as words with spaces between. These are about a document, its author or its source.
_ABOUT = re.compile(
    r"(?:.* )?(?:name|names|e ?mail|address|authors?|affiliations?|references|citation|keywords"
    r"|tags|hashtags|url|link|permalink|agent|journal|publisher|bio|location|id|ids|terms)"
    r"|(?:funding|acknowledge?ments?|source title|conference|copyright|journal|authors?|editors"
    r"|fields of research|research organi[sz]ations|recommended citation)(?: .*)?"
    r"|(?:user|profile) (?:.* )?description"
)
# These are text, but only the second best where there is another.
_SECONDARY = re.compile(
    r"(?:\w+ ){0,2}(?:title|titel|titre|título|subject|betreff|headline|summary|reply)|ti"
    r"|reply \w+|(?:.* )?other(?: please specify| text)?|.* please specify"
)
_IN_NAMES = frozenset("al and bin da de del der di dos du et la le of van von y".split())  # noqa: SIM905
_CLOSED = re.compile(
    r"\b(?:how (?:often|likely|satisfied|many|old|would you rate)|to what extent"
    r"|which of the following|all that apply|wie (?:oft|zufrieden|wahrscheinlich))\b"
)
_OPEN = re.compile(
    r"^(?:what|was|que|qué|что) (?!is your|s your|ist ihr)|\b(?:why|warum|pourquoi)\b"
)
# What an export is made for, though it has longer texts, such as the funding or the author's bio.
_MAIN = {"abstract", "abstracts", "abstract_note", "ab", "tweet", "tweet_text", "review_text"}


@dataclass(frozen=True)
class Candidate:
    """A column with words in most of its answers."""

    place: int
    content: Content
    length: float  # of an answer, in words
    n_options: int  # its distinct answers, or their parts between commas
    n_words: int  # in these
    heading: str
    is_usual: bool  # the heading is one that a column of documents has
    asks_for_text: bool
    is_secondary: bool

    @property
    def is_prose(self) -> bool:
        """Whether its answers are longer than labels."""
        return self.length >= FEWEST_WORDS_IN_PROSE


def choose_text(columns: Sequence[tuple[str, list[str]]]) -> tuple[int | None, list[int]]:
    """Return the place of the text, if one is plainly it, and the likeliest places, best first."""
    if len(columns) == 1:
        return (0 if any(map(WORD.search, columns[0][1])) else None), [0]
    found = [c for i, column in enumerate(columns) if (c := _candidate(i, *column))]
    in_markup = {f"{plain_name(c.heading)}{end}" for c in found for end in ("_html", "html")}
    found = [c for c in found if plain_name(c.heading) not in in_markup]
    found.sort(key=lambda c: -c.n_words)
    best = [c for c in found if c.content == "open"]
    if best:
        # Documents may be few and often repeated, and are then known by their heading.
        most = best[0].n_words
        best = [c for c in found if c in best or (c.is_usual and _is_rich(c, most))]
    else:
        best = _without_open_answers(found)
    named = [c for c in found if plain_name(c.heading) in _MAIN and c.is_prose]
    main = [c for c in best if not c.is_secondary]
    if any(c.is_prose or c.asks_for_text for c in main):
        best = main
    best = named or best
    return _winner(best), [c.place for c in best or found]


def _without_open_answers(found: list[Candidate]) -> list[Candidate]:
    """Return the columns that could be the text, where all repeat themselves or are lists."""
    closed = sorted((c for c in found if c.content == "closed"), key=lambda c: -c.n_options)
    if closed and closed[0].n_options > FEW_OPTIONS >= max(
        (c.n_options for c in closed[1:]), default=0
    ):
        named = [c for c in closed if c.is_usual and _is_rich(c, closed[0].n_words)]
        if closed[0].asks_for_text or not named:
            return closed[:1]
    best = [c for c in found if c.content != "scale" and (c.is_prose or c.asks_for_text)]
    best = [c for c in best if c.content != "names" or c.is_usual]
    return [c for c in best if c.content == "closed" or c.is_usual] or best


def _is_rich(column: Candidate, n_words: int) -> bool:
    is_answer = plain_name(column.heading) in ("response", "answer") and column.content == "closed"
    return column.is_prose and column.n_words >= n_words and not is_answer


def _winner(best: list[Candidate]) -> int | None:
    if len(best) <= 1:
        return best[0].place if best else None
    longest = max(c.length for c in best)
    prose = [c for c in best if c.is_prose]
    usual = [c for c in prose or best if c.is_usual]
    for named in usual, [c for c in usual if plain_name(c.heading) in TEXT_NAMES]:
        if len(named) == 1 and named[0].length == longest:
            return named[0].place
    first, second = best[:2]
    # A question that is answered as often, and in sentences, is as good for being shorter.
    is_rival = second.length >= LONGEST_NAME and 3 * second.n_options > first.n_options
    leads = first.n_words >= CLEAR_LEAD * second.n_words and not is_rival
    if leads and (first.is_prose or first.asks_for_text):
        return first.place
    if len(prose) == 1 and not any(c.is_usual for c in best if not c.is_prose):
        return prose[0].place
    return None


def _candidate(place: int, heading: str, sample: list[str]) -> Candidate | None:
    kinds = {cell: kind_of(cell) for cell in set(sample)}
    answers = Counter(cell.strip() for cell in sample if kinds[cell] == "words")
    n_values = sum(kinds[cell] not in ("blank", "missing") for cell in sample)
    name, *wordings = (" ".join(words_of(text)) for text in (heading, *wordings_of(heading)))
    is_usual = plain_name(heading) in TEXT_NAMES or _is_usual(name.split())
    if 2 * answers.total() <= n_values or not answers:
        if plain_name(heading) not in TEXT_NAMES:
            return None
        answers = Counter(cell for cell in sample if kinds[cell] != "blank")
    words = {answer: WORD.findall(answer) for answer in answers}
    if not (n_words := sum(len(words[answer]) * n for answer, n in answers.items())):
        return None
    is_about = not is_usual and any(
        _ABOUT.fullmatch(text) and len(text.split()) <= 5 for text in (name, *wordings)
    )
    wording = " ".join([*wordings, name])
    asks = not is_about and bool(
        _OPEN.search(wording) or any(map(TEXT_WORD.fullmatch, wording.split()))
    )
    options = Counter[str]()  # those of a multiple choice are between commas or semicolons
    for answer, n in answers.items():
        for option in re.split(r"[,;|]", re.sub(r"\b\d+\b", "", answer.lower())):
            options[option.strip()] += n
    del options[""]
    length = n_words / answers.total()
    content = _content(words, options, asks)
    if is_about:
        content = "names" if length < LONGEST_NAME else "list"
    elif _CLOSED.search(wording) and not asks and len(options) <= MOST_OPTIONS:
        content = "scale"
    return Candidate(
        place,
        content,
        length,
        len(options),
        sum(len(WORD.findall(option)) for option in options),
        heading,
        is_usual,
        asks or is_usual,
        any(map(_SECONDARY.fullmatch, (name, *wordings))),
    )


def _is_usual(words: list[str]) -> bool:
    """Tell "Kommentar", "selftext" and "review_body"; "Other comments" is just one question."""
    is_name = [bool(DOCUMENT_WORD.fullmatch(word)) for word in words]
    return 0 < len(words) <= 2 and all(is_name)


def _content(words: dict[str, list[str]], options: Counter[str], asks_for_text: bool) -> Content:
    """Tell what a column holds, given the words of each distinct answer."""
    if all(len(option) < 60 and _SCALE.fullmatch(option) for option in options):
        return "scale"

    def is_in_most(pattern: str) -> bool:
        return 2 * sum(bool(re.search(pattern, answer)) for answer in words) > len(words)

    tokens = [word for found in words.values() for word in found if word not in _IN_NAMES]
    n_marks = sum(map("".join(words).count, ",;|"))
    n_shouted = sum(word.isupper() and len(word) > 3 for word in tokens)
    n_capitals = sum(word[0].isupper() for word in tokens)
    are_capitalised = n_capitals >= 0.85 * len(tokens) and 2 * n_shouted < len(tokens)
    if n_marks > len(tokens) / 6 and (are_capitalised or is_in_most(r"[;|]|\b(?:19|20)\d\d\b")):
        return "list"
    are_names = are_capitalised and len(tokens) < LONGEST_NAME * len(words)
    are_single = sum(len(found) > 1 for found in words.values()) < len(words) / 10
    if not asks_for_text and (are_names or are_single):
        return "names"
    # A few respondents may have written an option of their own.
    counts = sorted(options.values(), reverse=True)
    n_listed = MOST_OPTIONS * (2 if n_marks > len(words) else 1)
    repeats = sum(n for n in counts[:n_listed] if n > 1) >= 0.9 * sum(counts) or counts[-1] > 2
    return "closed" if repeats and sum(map(len, options)) < 2000 else "open"
