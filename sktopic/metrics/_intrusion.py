"""Word and topic intrusion: questions for people to answer, and their scores."""

import hashlib
import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from string import ascii_uppercase
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sktopic._data.texts import require_texts
from sktopic._files.delimited import read_columns, write_rows
from sktopic._utils.messages import check_count, warn
from sktopic._utils.seeds import RandomStateLike, draw_seed
from sktopic.metrics._checks import Scores, check_distributions, require_two_topics
from sktopic.metrics._given import as_topics, require_words
from sktopic.preprocessing._vocabulary import Vocabulary

PathLike = str | os.PathLike[str]
KEY_FORMAT = "sktopic-intrusion-1"
TOPICS_SHOWN = 3  # besides the intruder
INTRUDER_POOL = 10  # an intruding word is among this many top words of another topic


class _Question(NamedTuple):
    item: int  # the topic or the document that it is about
    prompt: list[str]
    choices: list[str]  # the intruder is the last


def write_word_intrusion(
    topics: Any,
    path: PathLike,
    *,
    top_n: int = 5,
    vocabulary: Vocabulary | None = None,
    random_state: RandomStateLike = None,
) -> Path:
    """Write a question for each topic, that asks which of some words does not belong.

    The intruder is a top word of another topic. Given φ or a model, it comes from the half of
    those words that are least probable in this topic. Given word lists, it is not in this
    topic's list.

    Parameters
    ----------
    topics : word lists, matrix φ or fitted model
        The topics to ask about.
    path : path
        The CSV file to write, and to hand out. It must not exist yet.
    top_n : int, default=5
        How many of the topic's own words to show, at most 25.
    vocabulary : list of str, default=None
        The words of φ's columns.
    random_state : int, RandomState, Generator or None, default=None
        The seed for the intruders and the order.

    Returns
    -------
    key : Path
        The file of right answers, written beside the questions; keep it for `score_intrusion`.

    References
    ----------
    J. Chang, J. Boyd-Graber, S. Gerrish, C. Wang and D. Blei, "Reading tea leaves", NIPS, 2009.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from sktopic.metrics import write_word_intrusion
    >>> topics = [["cat", "dog", "pet"], ["bank", "loan", "rate"]]
    >>> with TemporaryDirectory() as folder:
    ...     write_word_intrusion(topics, Path(folder, "words.csv"), top_n=3).name
    'words.key.csv'
    """
    check_count("top_n", top_n, 2, len(ascii_uppercase) - 1)
    rng = np.random.default_rng(draw_seed(random_state))
    found = require_words(as_topics(topics, vocabulary))
    lists = found.top_words(max(top_n, INTRUDER_POOL) if found.has_weights else None)
    require_two_topics(len(lists))
    pool = list(dict.fromkeys(word for words in lists for word in words[:INTRUDER_POOL]))
    columns = {word: i for i, word in enumerate(found.words)} if found.has_weights else {}
    questions = []
    for topic, words in enumerate(lists):
        own = set(words[:top_n] if found.has_weights else words)
        candidates = [word for word in pool if word not in own]
        if len(words) < top_n or not candidates:
            raise ValueError(
                f"Topic {topic} has fewer than {top_n} words, or no other topic has a word "
                "that it lacks. Lower top_n, or pass phi instead of word lists."
            )
        if found.has_weights:
            weights = found.components[topic, [columns[word] for word in candidates]]
            candidates = np.array(candidates, dtype=object)[weights <= np.median(weights)].tolist()
        intruder = candidates[rng.integers(len(candidates))]
        questions.append(_Question(topic, [], [*words[:top_n], intruder]))
    return _write(questions, Path(path), [], rng)


def write_topic_intrusion(
    topics: Any,
    theta: ArrayLike,
    X: Any,
    path: PathLike,
    *,
    n_questions: int = 50,
    top_n: int = 8,
    n_characters: int = 500,
    vocabulary: Vocabulary | None = None,
    random_state: RandomStateLike = None,
) -> Path:
    """Write questions about some documents, that ask which of four topics does not belong.

    Three are the document's largest topics. The intruder is from the half with the least share.
    Documents that are empty, or whose shares are all equal, are not asked about.

    Parameters
    ----------
    topics : word lists, matrix φ or fitted model
        At least four topics.
    theta : array of shape (n_documents, n_topics)
        The documents' topic shares.
    X : texts, token lists or table
        The documents, whose beginnings are shown.
    path : path
        The CSV file to write, and to hand out. It must not exist yet.
    n_questions : int, default=50
        How many documents to draw, if there are as many.
    top_n : int, default=8
        How many words stand for a topic.
    n_characters : int, default=500
        How much of a document to show, at most 30,000.
    vocabulary : list of str, default=None
        The words of φ's columns.
    random_state : int, RandomState, Generator or None, default=None
        The seed for the documents, the intruders and the order.

    Returns
    -------
    key : Path
        The file of right answers, written beside the questions; keep it for `score_intrusion`.

    References
    ----------
    J. Chang, J. Boyd-Graber, S. Gerrish, C. Wang and D. Blei, "Reading tea leaves", NIPS, 2009.

    Examples
    --------
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from sktopic.metrics import write_topic_intrusion
    >>> topics, theta = [["cat"], ["dog"], ["vet"], ["loan"]], [[0.5, 0.3, 0.2, 0.0]]
    >>> with TemporaryDirectory() as folder:
    ...     write_topic_intrusion(topics, theta, ["At the vet"], Path(folder, "q.csv")).name
    'q.key.csv'
    """
    check_count("n_questions", n_questions, 1, 2**20 - 1)  # a spreadsheet's limits
    check_count("n_characters", n_characters, 1, 30_000)
    rng = np.random.default_rng(draw_seed(random_state))
    lists = require_words(as_topics(topics, vocabulary)).top_words(top_n)
    names = [", ".join(words) for words in lists]
    shares = check_distributions(theta, "theta", empty_rows_allowed=True)
    documents = require_texts(X, "X")
    if shares.shape != (len(documents), len(names)) or len(names) <= TOPICS_SHOWN:
        raise ValueError(
            f"This needs at least four topics, and theta as documents × topics. There "
            f"are {len(documents):,} documents and {len(names)} topics; theta is {shares.shape}."
        )
    questions: list[_Question] = []
    for row in rng.permutation(len(documents)):
        document = documents[row]
        words = document.split() if isinstance(document, str) else document
        ranked = np.argsort(-shares[row], kind="stable")
        shown = [names[topic] for topic in ranked[:TOPICS_SHOWN]]
        candidates = [
            names[topic]
            for topic in ranked[max(TOPICS_SHOWN, len(names) // 2) :]
            if shares[row, topic] < shares[row, ranked[0]] and names[topic] not in shown
        ]
        if words and candidates:
            intruder = candidates[rng.integers(len(candidates))]
            snippet = " ".join(words[:n_characters])[:n_characters]
            questions.append(_Question(int(row), [snippet], [*shown, intruder]))
        if len(questions) == n_questions:
            break
    if not questions:
        raise ValueError("No document has both text and topic shares that differ.")
    return _write(questions, Path(path), ["document"], rng)


def score_intrusion(
    answers: PathLike | Iterable[PathLike], key: PathLike, *, average: bool = True
) -> Scores:
    """Return the share of answers that found the intruder.

    An answer is the intruder's letter, or its text, in the sheet's ``answer`` column.
    Questions left blank are not counted, and a warning says how many there are.

    Parameters
    ----------
    answers : path or list of paths
        The filled-in CSV files, one for each person, as any spreadsheet saves them.
    key : path
        The file that was written with the questions.
    average : bool, default=True
        Whether to return the share over all answers, or one for each question.

    Returns
    -------
    precision : float or ndarray of shape (n_questions,)
        From 0 to 1; guessing gets one over the number of choices. Questions are in the
        order of their topics, or of their documents, as the key lists them.

    References
    ----------
    J. Chang, J. Boyd-Graber, S. Gerrish, C. Wang and D. Blei, "Reading tea leaves", NIPS, 2009.

    Examples
    --------
    >>> import pandas as pd
    >>> from pathlib import Path
    >>> from tempfile import TemporaryDirectory
    >>> from sktopic.metrics import score_intrusion, write_word_intrusion
    >>> topics = [["cat", "dog", "pet"], ["bank", "loan", "rate"]]
    >>> with TemporaryDirectory() as folder:
    ...     sheet = Path(folder, "words.csv")
    ...     key = write_word_intrusion(topics, sheet, top_n=3)
    ...     pd.read_csv(sheet).assign(answer="A").to_csv(sheet, index=False)
    ...     0 <= score_intrusion(sheet, key) <= 1
    True
    """
    truth = _read_key(Path(key))
    sheets = [answers] if isinstance(answers, str | os.PathLike) else list(answers)
    marks: dict[str, list[bool]] = {question: [] for question in truth}
    for sheet in sheets:
        seen = set()
        for line, row in read_columns(Path(sheet), ["question", "answer"]):
            question, where = row["question"].strip().lower(), f"{sheet}, line {line}"
            if question not in truth or question in seen:
                raise ValueError(
                    f"{where}: the question {question!r} is repeated, or is not in {key}. Use "
                    "one sheet for each person, and the key that was written with it."
                )
            seen.add(question)
            if row["answer"].strip():
                marks[question].append(_chosen(row, where) == truth[question])

    n_answers = sum(map(len, marks.values()))
    unanswered = [question for question, given in marks.items() if not given]
    if n_answers == 0 or (unanswered and not average):
        raise ValueError(f"Nobody answered question {unanswered[0]}. Fill in the answer column.")
    if n_blank := len(sheets) * len(truth) - n_answers:
        warn(f"{n_blank:,} question(s) have no answer, and are not counted.")
    if average:
        return sum(map(sum, marks.values())) / n_answers
    return np.array([np.mean(given) for given in marks.values()])


def _write(
    questions: Sequence[_Question], path: Path, prompt_names: list[str], rng: np.random.Generator
) -> Path:
    key = path.with_suffix(".key.csv")
    for file in path, key:
        if file.exists():
            raise FileExistsError(f"{file} exists, and may hold answers. Choose another name.")
    letters = list(ascii_uppercase[: len(questions[0].choices)])
    orders = [rng.permutation(len(letters)).tolist() for _ in questions]
    # Each id includes a hash of the whole sheet, so that the wrong answer key is noticed.
    mark = hashlib.sha256(ascii((questions, orders)).encode()).hexdigest()[:6]
    sheet, truth = [], []
    for number, i in enumerate(rng.permutation(len(questions)), start=1):
        (item, prompt, choices), question = questions[i], f"q{number}-{mark}"
        sheet.append([question, *prompt, *(choices[place] for place in orders[i]), ""])
        truth.append((item, question, letters[orders[i].index(len(letters) - 1)]))
    about = prompt_names[0] if prompt_names else "topic"
    rows = ([str(item), question, letter, KEY_FORMAT] for item, question, letter in sorted(truth))
    write_rows(key, [[about, "question", "intruder", "format"], *rows])
    write_rows(path, [["question", *prompt_names, *letters, "answer"], *sheet])
    return key


def _read_key(path: Path) -> dict[str, str]:
    rows = [row for _, row in read_columns(path, ["question", "intruder", "format"])]
    if {row["format"].strip() for row in rows} != {KEY_FORMAT}:
        raise ValueError(
            f"{path} is not a key in the format {KEY_FORMAT}. Is it from a later sktopic?"
        )
    return {row["question"].strip(): row["intruder"].strip().lower() for row in rows}


def _chosen(row: dict[str, str], where: str) -> str:
    """Return the letter of the choice that an answer names."""

    def plain(text: str) -> str:
        return text.strip().removeprefix("'").casefold()

    answer, choices = plain(row["answer"]), {c: row[c] for c in row if len(c) == 1}
    if answer in choices:
        return answer
    named = [letter for letter, text in choices.items() if plain(text) == answer]
    if len(named) != 1:
        raise ValueError(
            f"{where}: the answer {row['answer']!r} does not name one choice. Write one of the "
            f"letters {', '.join(choices).upper()}."
        )
    return named[0]
