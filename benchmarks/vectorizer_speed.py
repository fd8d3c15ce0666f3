"""TextVectorizer beside CountVectorizer, at settings that give all but the same matrix."""

from statistics import median
from time import perf_counter

from corpora import raw_texts
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

from sktopic.preprocessing import TextVectorizer

LIMITS = {"stop_words": list(ENGLISH_STOP_WORDS), "min_df": 5, "max_df": 0.5}
CONTENDERS = {
    "CountVectorizer": CountVectorizer(**LIMITS),
    "TextVectorizer, the same": TextVectorizer(
        **LIMITS, keep_numbers=True, strip_markup=False, strip_urls=False
    ),
    "TextVectorizer, defaults": TextVectorizer(),
    "TextVectorizer, phrases and lemmas": TextVectorizer(phrases=True, lemmatize=True),
}

CORPORA = {
    "BBC": raw_texts("bbc"),
    "20 Newsgroups": raw_texts("20newsgroups"),
    "240 Russian paragraphs": raw_texts("xquad_parallel", "ru"),
}

for corpus, texts in CORPORA.items():
    runs, sizes = {name: [] for name in CONTENDERS}, {}
    for _ in range(5):
        for name, vectorizer in CONTENDERS.items():
            start = perf_counter()
            counts = vectorizer.fit_transform(texts)
            fitted = perf_counter()
            vectorizer.transform(texts)
            runs[name].append((fitted - start, perf_counter() - fitted))
            sizes[name] = f"{counts.shape[1]:,} words, {counts.sum():,} tokens"
    print(f"{corpus}: seconds for fit_transform and for transform, median of 5")
    for name, times in runs.items():
        fit, transform = map(median, zip(*times, strict=True))
        print(f"  {name:35} {fit:5.2f} {transform:5.2f}   {sizes[name]}", flush=True)
