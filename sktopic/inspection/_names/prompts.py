"""Asking a language model to name and describe topics, and trusting none of its answers."""

import re
import unicodedata
from collections.abc import Callable

from sktopic._utils.messages import name_some, warn
from sktopic._utils.progress import progress_bar
from sktopic.base._topics import Topics
from sktopic.inspection._names.examples import excerpt, typical_texts
from sktopic.inspection._names.sample import Sample, spread
from sktopic.inspection._names.twins import WORD, TakenNames

LanguageModel = Callable[[str], str]
WORDS_SHOWN, DOCUMENTS_SHOWN, CHARACTERS_SHOWN = 10, 8, 300
LONGEST_ANSWER, LONGEST_NAME, LONGEST_DESCRIPTION = 100_000, 60, 300  # in characters
MOST_WORDS_IN_NAME = 8
MOST_FAILURES = 3  # in a row, after which nothing more is asked
OPENING = "Here is one topic from a collection of texts."
ASK_NAME = (
    "What is this topic about? Give it a name of two to five words that fits most of its texts, "
    "like a code in a codebook. Use the language of the keywords. Answer with the name alone."
)
ASK_DESCRIPTION = (
    'The topic is named "{}". Say in one short sentence what most of its texts are about. Use the '
    "language of the keywords. Answer with the sentence alone."
)
THOUGHT_END = re.compile(r"</(?:think|thinking|thought|reasoning)>|\[/think\]|<\|message\|>", re.I)
THOUGHT_START = re.compile(r"<(?:think|thinking|thought|reasoning)>|\[think\]", re.I)
MARKUP = re.compile(r"\x1b\[[\d;]{0,30}[A-Za-z]|<\|\w{1,30}\|>|</s>|```\w{0,20}|\*\*|`")
LEAD_IN = re.compile(
    r"""(?:[#>*•-]+\s+|\d[.)]\s+)?
    (?:[^:"]{0,60}\b(?:name|topic|label|title|code|description|answer|sentence)\s*:\s*)?""",
    re.I | re.X,
)
NAME_IN_SENTENCE = re.compile(r"""[^"“]{0,60}\b(?:name|topic)\b[^"“]{0,60}["“]([^"”]+)["”]""", re.I)
QUOTED = re.compile(r"""["“„«「]([^"“”»」]+)["“”»」][.。]?|['‘](.+)['’]\.?""")
# A refusal, chatter, code, a formula or an address.
NONSENSE = re.compile(
    r"""^(?:sorry\b|i['’]m\ (?:sorry|unable|not)|i\ (?:can['’n]|apologi|am\ (?:sorry|unable))
    |as\ an\ ai|(?:sure|certainly|okay|ok|none|null|n/a|unknown|name|topic)\W*$|keywords:|texts:
    |[=+@\[-])|[{}\ufffd]|<[/!a-z]|://|(.{1,20}?)\1{4}""",
    re.I | re.X,
)


class Interview:
    """Asks about one topic at a time, and keeps the plain text where no good answer comes."""

    def __init__(
        self, language_model: LanguageModel, topics: Topics, sample: Sample | None, verbose: bool
    ) -> None:
        self.language_model, self.sample, self.verbose = language_model, sample, verbose
        self.topics, self.top_words = topics, topics.top_words(WORDS_SHOWN)
        self.n_answers = self.n_failures = 0

    def names(self, plain: list[str]) -> list[str]:
        """Return the names, with the language model's in place of the `plain` ones."""
        given, taken, names = self.topics.given_names, TakenNames(self.topics), list(plain)
        questions = {topic: ASK_NAME for topic in range(len(plain)) if topic not in given}
        for topic in questions:  # each plain name is in reserve until its topic has a better one
            taken.add(topic, plain[topic])

        def take(topic: int, answer: object) -> bool:
            taken.remove(topic)
            name = clean_name(answer)
            if is_usable := name is not None and name not in taken:
                names[topic] = str(name)
            taken.add(topic, names[topic])
            return is_usable

        self._ask(questions, "name", take)
        return names

    def descriptions(self, names: list[str], wanted: list[int]) -> dict[int, str]:
        """Return the descriptions that the language model gives of some topics."""
        questions = {topic: ASK_DESCRIPTION.format(names[topic]) for topic in wanted}
        texts: dict[int, str] = {}

        def take(topic: int, answer: object) -> bool:
            if text := clean_description(answer):
                texts[topic] = text
            return topic in texts

        self._ask(questions, "description", take)
        return texts

    def _ask(
        self, questions: dict[int, str], what: str, take: Callable[[int, object], bool]
    ) -> None:
        """Hand each answer to `take`, which tells whether it was usable."""
        answered, error = set[int](), None
        with progress_bar(len(questions), f"Asking for {what}s", "topic", self.verbose) as bar:
            for topic, question in questions.items():
                if self.n_failures == MOST_FAILURES:
                    break
                prompt = f"{self._evidence(topic)}\n\n{question}"
                try:
                    answer = self.language_model(prompt)
                except Exception as failure:  # the user's function may raise anything
                    error, self.n_failures = failure, self.n_failures + 1
                else:
                    self.n_answers, self.n_failures = self.n_answers + 1, 0
                    if take(topic, answer):
                        answered.add(topic)
                bar.update(1)
        if error is not None and not self.n_answers:  # there is nothing to lose
            raise error
        if missing := [topic for topic in questions if topic not in answered]:
            cause = "" if error is None else f" The last failure: {error}"
            warn(
                f"The language model gave no usable {what} for {len(missing):,} of "
                f"{len(questions):,} topics ({name_some(missing)}), which keep the {what} that "
                f"was found in the documents.{cause}"
            )

    def _evidence(self, topic: int) -> str:
        words = ", ".join(excerpt(str(word), LONGEST_NAME) for word in self.top_words[topic])
        lines = [OPENING, "", f"Keywords: {words}"]
        if self.sample is not None:
            rows = spread(self.sample.rows[topic], DOCUMENTS_SHOWN)
            texts = typical_texts(self.sample, topic, 2)
            texts += [excerpt(self.sample.texts[row], CHARACTERS_SHOWN) for row in rows]
            shown = list(dict.fromkeys(texts))[:DOCUMENTS_SHOWN]
            lines += ["", "Texts:", *(f"- {text}" for text in shown)]
        return "\n".join(lines)


def clean_name(answer: object) -> str | None:
    """Return the name in an answer, or None if it holds none."""
    line = _first_line(answer)
    name = (found[1] if (found := NAME_IN_SENTENCE.match(line)) else line).rstrip(".。!, ").strip()
    is_short = len(name) <= LONGEST_NAME and len(name.split()) <= MOST_WORDS_IN_NAME
    is_short &= name.count(",") < 3  # or it only repeats the keywords
    return name if is_short and _is_sense(name) and name[-1] not in "?？" else None


def clean_description(answer: object) -> str | None:
    """Return the description in an answer, or None if it holds none."""
    text = _first_line(answer)
    if len(text) > LONGEST_DESCRIPTION:  # keep its whole sentences
        text = text[: 1 + max(text.rfind(end, 0, LONGEST_DESCRIPTION) for end in (". ", "。"))]
    return text if _is_sense(text) and len(WORD.findall(text)) > 1 else None


def _first_line(answer: object) -> str:
    """Return the first line that says something, without thoughts, markup or a lead-in."""
    if not isinstance(answer, str) or len(answer) > LONGEST_ANSWER:
        return ""
    spoken = THOUGHT_START.split(THOUGHT_END.split(answer)[-1])[0]
    for raw in MARKUP.sub("", spoken).splitlines():
        line = " ".join("".join(filter(_is_visible, raw[: 4 * LONGEST_DESCRIPTION])).split())
        line = LEAD_IN.sub("", line, count=1)
        if quoted := QUOTED.fullmatch(line):
            line = quoted[1] or quoted[2]
        if (line := line.strip("*_ ")) and line[-1] not in ":：":
            return line
    return ""


def _is_visible(character: str) -> bool:
    """Keep spaces, and the joiners with which Persian and Indic words are spelt."""
    return unicodedata.category(character)[0] != "C" or character in "\t\u200c\u200d"


def _is_sense(text: str) -> bool:
    is_mostly_letters = 2 * sum(unicodedata.category(c)[0] in "LM" for c in text) > len(text)
    is_echo = len(text) > 20 and any(
        text[:40] in part for part in (OPENING, ASK_NAME, ASK_DESCRIPTION)
    )
    return is_mostly_letters and not is_echo and not NONSENSE.search(text)
