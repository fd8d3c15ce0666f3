"""The default TextVectorizer beside that of another built checkout, whose folder is the argument.

Each has a process of its own, and they take turns. The first fit, which loads lists and models, is
shown apart.
"""

import subprocess
import sys
from pathlib import Path
from time import process_time

CORPORA = {
    "BBC": ("bbc",),
    "20 Newsgroups": ("20newsgroups",),
    "Banking77": ("banking77",),
    "StackOverflow": ("stackoverflow",),
    "240 German paragraphs": ("xquad_parallel", "de"),
    "240 Russian paragraphs": ("xquad_parallel", "ru"),
}
N_RUNS = 15


def serve(checkout, corpus):
    sys.path.insert(0, checkout)
    from corpora import raw_texts

    from sktopic.preprocessing import TextVectorizer

    texts = raw_texts(*CORPORA[corpus])
    for _ in sys.stdin:
        start, vectorizer = process_time(), TextVectorizer()
        vectorizer.fit_transform(texts)
        fitted = process_time()
        vectorizer.transform(texts)
        print(fitted - start, process_time() - fitted, flush=True)


def run(process):
    print(file=process.stdin, flush=True)
    return list(map(float, process.stdout.readline().split()))


def compare(other):
    print(f"Milliseconds of the other checkout, and of this one; best of {N_RUNS}")
    for corpus in CORPORA:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        both = [
            subprocess.Popen([sys.executable, __file__, str(checkout), corpus], **pipes)
            for checkout in (Path(other).resolve(), Path(__file__).resolve().parents[1])
        ]
        first, *later = [list(map(run, both)) for _ in range(1 + N_RUNS)]
        line = f"{corpus:24} first fit {1000 * first[0][0]:5.0f} {1000 * first[1][0]:5.0f}"
        for step, name in enumerate(["fit_transform", "transform"]):
            old, new = (1000 * min(times[side][step] for times in later) for side in (0, 1))
            line += f"   {name} {old:6.1f} {new:6.1f} ({new / old:.2f}×)"
        print(line, flush=True)
        for process in both:
            process.communicate()


if __name__ == "__main__":
    (compare if len(sys.argv) == 2 else serve)(*sys.argv[1:])
