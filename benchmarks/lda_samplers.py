"""The sparse sampler's time over the dense one's, with learned priors. Brackets give "auto"."""

import argparse
from time import process_time

from corpora import SPEED_CORPORA, labelled
from sklearn.feature_extraction.text import CountVectorizer

from sktopic import LDA

OTHER_CORPORA = ["raw/bbc", "sttm/GoogleNews", "octis/DBPedia_IT", "networks/Cora"]
TOPICS, SWEEPS = (50, 100, 150, 200, 300, 500), 60


def seconds(counts, n_topics, sampler):
    start = process_time()
    model = LDA(n_topics, sampler=sampler, max_iter=SWEEPS, init="random", random_state=0)
    model.set_params(n_jobs=1).fit(counts)
    return process_time() - start


def cell(counts, n_topics):
    ratio = seconds(counts, n_topics, "sparse") / seconds(counts, n_topics, "dense")
    chosen = LDA(n_topics, max_iter=1, init="random").fit(counts).sampler_
    return f"{ratio:.2f} ({chosen})"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tuning", action="store_true", help="the corpora that the rule is from")
    print("| Corpus |", " | ".join(map(str, TOPICS)), "|")
    for name in SPEED_CORPORA if parser.parse_args().tuning else OTHER_CORPORA:
        if name in SPEED_CORPORA:
            counts = SPEED_CORPORA[name]()
        else:
            counts = CountVectorizer(analyzer=list).fit_transform(labelled(name)[0])
        print(f"| {name} |", " | ".join(cell(counts, k) for k in TOPICS), "|", flush=True)
