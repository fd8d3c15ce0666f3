"""The time of one raw document through a loaded LDA, and what importing adds to scikit-learn's."""

import argparse
import compileall
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from corpora import raw_texts

import sktopic

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--topics", type=int, nargs="+", default=[20, 100])
parser.add_argument("--sweeps", type=int, default=200, help="of the fit")
parser.add_argument("--documents", type=int, default=500)
parser.add_argument("--imports", type=int, default=5, help="fresh interpreters for each statement")
arguments = parser.parse_args()

TIME_IMPORT = """
from time import perf_counter
start = perf_counter()
import sklearn
middle = perf_counter()
{}
print(middle - start, perf_counter() - middle)
"""


def loaded_model(texts, n_topics):
    model = sktopic.LDA(n_topics, max_iter=arguments.sweeps, random_state=0).fit(texts)
    with TemporaryDirectory() as folder:
        sktopic.save(model, Path(folder, "lda.sktopic"))
        return sktopic.load(Path(folder, "lda.sktopic"))


def timed_transform(model, text):
    start = perf_counter()
    theta = model.transform([text])
    return 1000 * (perf_counter() - start), theta[0]


def import_seconds(statement):
    command = [sys.executable, "-c", TIME_IMPORT.format(statement)]
    return [float(seconds) for seconds in subprocess.check_output(command).split()]


print("| Corpus | Median words | Topics | First call, ms | Median, ms | 95th percentile, ms |")
print("|---|---|---|---|---|---|")
for corpus, name in {"20 Newsgroups": "20newsgroups", "BBC": "bbc"}.items():
    texts = np.random.default_rng(0).permutation(np.array(raw_texts(name), dtype=object)).tolist()
    new, known = texts[: arguments.documents], texts[arguments.documents :]
    n_words = np.median([len(text.split()) for text in new])
    for n_topics in arguments.topics:
        model = loaded_model(known, n_topics)
        # Each text is timed once, the first time that the model sees it.
        times, alone = zip(*(timed_transform(model, text) for text in new), strict=True)
        np.testing.assert_array_equal(alone, model.transform(new))
        print(
            f"| {corpus} | {n_words:.0f} | {n_topics} | {times[0]:.2f} | {np.median(times):.2f} "
            f"| {np.percentile(times, 95):.2f} |",
            flush=True,
        )

if arguments.imports:
    compileall.compile_dir(Path(sktopic.__file__).parent, quiet=1)  # as installing does
    print("\n| Statement | `import sklearn` before it, s | It adds, s |\n|---|---|---|")
    for statement in "import sktopic", "from sktopic import LDA", "from sktopic import load":
        before, added = np.median([import_seconds(statement) for _ in range(arguments.imports)], 0)
        print(f"| `{statement}` | {before:.3f} | {added:.3f} |", flush=True)
