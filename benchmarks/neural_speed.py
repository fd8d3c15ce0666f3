"""CombinedTM against its authors' package, at the thesis's settings and on the same threads.

The first table gives the seconds of an epoch. The second gives the time to topics as good as
theirs: their epochs alone, against our whole `fit` with the fewest epochs on a ladder. Each side
lists a topic's words in its own way, and embeddings are ready for both.

It needs: pip install --no-deps contextualized-topic-models wordcloud; pip install matplotlib
"""

import argparse
import os
import time
from contextlib import suppress
from functools import cache

os.environ["TQDM_DISABLE"] = "1"

import numpy as np
import torch
from contextualized_topic_models.datasets.dataset import CTMDataset
from contextualized_topic_models.models import ctm
from corpora import embedded
from scipy.sparse import csr_matrix
from skorch.callbacks import Callback

from sktopic import CombinedTM
from sktopic.metrics import npmi_coherence, topic_diversity
from sktopic.preprocessing import TextVectorizer

N_TOPICS, BATCH_SIZE, N_EPOCHS = 50, 200, 100
LADDER = range(10, N_EPOCHS + 1, 10)  # for us; they are scored after every epoch
NEAR_PEAK = 0.02  # of NPMI, which wanders by about as much once it has levelled off
TIMED_EPOCHS = {"Tweet": 3, "GoogleNews": 1}

load = cache(embedded)


def scores(topics, name):
    return npmi_coherence(topics, load(name)["text"].tolist()), topic_diversity(topics)


class Theirs(ctm.CombinedTM):
    def _train_epoch(self, loader):
        start = time.perf_counter()
        result = super()._train_epoch(loader)
        self.seconds.append(time.perf_counter() - start)
        self.best_components = self.model.beta  # as their fit does next
        self.topics.append(self.get_topic_lists(10))
        return result


def theirs(corpus, n_epochs, n_threads, seed=0):
    """Return each epoch's seconds and topics. Loader processes would slow it on few cores."""
    torch.set_num_threads(n_threads)
    torch.manual_seed(seed)
    vectorizer, vectors = TextVectorizer(), np.stack(corpus["embedding"])
    counts = csr_matrix(vectorizer.fit_transform(corpus))
    data = CTMDataset(vectors, counts, dict(enumerate(vectorizer.get_feature_names_out())))
    model = Theirs(
        bow_size=counts.shape[1],
        contextual_size=vectors.shape[1],
        n_components=N_TOPICS,
        hidden_sizes=(100,),
        batch_size=BATCH_SIZE,
        num_epochs=n_epochs,
        num_data_loader_workers=0,
    )
    model.seconds, model.topics = [], []
    model.fit(data, do_train_predictions=False)
    return model.seconds, model.topics


def ours(corpus, n_epochs, n_threads, seed=0, callbacks=None):
    settings = {"batch_size": BATCH_SIZE, "device": "cpu", "callbacks": callbacks}
    model = CombinedTM(N_TOPICS, max_iter=n_epochs, n_jobs=n_threads, random_state=seed, **settings)
    return model.fit(corpus)


class Stopwatch(Callback):
    def on_train_end(self, net, **others):
        self.seconds = net.history[:, "dur"]


class AllReachedError(Exception):
    pass


class Climber(Callback):
    """Finds each goal's lowest rung in one run, since a shorter fit is the start of a longer."""

    def __init__(self, name, goals):
        self.name, self.goals, self.rungs = name, goals, np.full(len(goals), np.inf)
        self.words = TextVectorizer().fit(load(name)).get_feature_names_out()

    def on_epoch_end(self, net, **others):
        if (epoch := len(net.history)) not in LADDER:
            return
        best = net.module_.decoder.eval().topic_logits().T.topk(10).indices
        met = np.all(scores(self.words[best.numpy()].tolist(), self.name) >= self.goals, axis=1)
        self.rungs[met] = np.minimum(self.rungs[met], epoch)
        if np.isfinite(self.rungs).all():
            raise AllReachedError


def lowest_rungs(name, goals, n_threads, seed):
    climber = Climber(name, goals)
    with suppress(AllReachedError):
        ours(load(name), N_EPOCHS, n_threads, seed, [climber])
    return climber.rungs


@cache
def whole_fit(name, n_epochs, n_threads, seed):
    start = time.perf_counter()
    model = ours(load(name), n_epochs, n_threads, seed)
    return time.perf_counter() - start, *scores(model.top_words(10), name)


def their_marks(name, n_threads, n_seeds):
    """Return their epoch, seconds, NPMI and diversity at each goal, as medians over seeds."""
    runs = [theirs(load(name), N_EPOCHS, n_threads, seed) for seed in range(n_seeds)]
    seconds = np.median([np.cumsum(seconds) for seconds, _ in runs], axis=0)
    npmi, diversity = np.median([[scores(t, name) for t in topics] for _, topics in runs], axis=0).T
    epochs = {
        "last NPMI": N_EPOCHS - 1,
        "best NPMI": npmi.argmax(),
        f"first NPMI within {NEAR_PEAK} of the best": np.argmax(npmi >= npmi.max() - NEAR_PEAK),
        "last NPMI and diversity": N_EPOCHS - 1,
    }
    return {goal: (i + 1, seconds[i], npmi[i], diversity[i]) for goal, i in epochs.items()}


def print_epochs(name, n_threads):
    corpus, n_epochs, watch = load(name), TIMED_EPOCHS[name], Stopwatch()
    ours(corpus, n_epochs, n_threads, callbacks=[watch])
    a, b = np.median(watch.seconds), np.median(theirs(corpus, n_epochs, n_threads)[0])
    print(f"| {name} | {n_threads} | {a:.2f} | {b:.2f} | {b / a:.1f}× |", flush=True)


def print_race(name, n_threads, n_seeds, n_their_seeds):
    marks = their_marks(name, n_threads, n_their_seeds)
    goals = np.array([(npmi, d * ("diversity" in goal)) for goal, (*_, npmi, d) in marks.items()])
    by_seed = np.array([lowest_rungs(name, goals, n_threads, seed) for seed in range(n_seeds)])
    for (goal, (epoch, b, *their_scores)), rungs in zip(marks.items(), by_seed.T, strict=True):
        cells = [name, goal, epoch, "{:.3f}, {:.2f}".format(*their_scores), f"{b:.1f}"]
        cells.append(", ".join(f"{rung:.0f}" if rung in LADDER else "never" for rung in rungs))
        seed = int(rungs.argsort(kind="stable")[n_seeds // 2])  # the median one
        if rungs[seed] in LADDER:
            a, *our_scores = whole_fit(name, int(rungs[seed]), n_threads, seed)
            cells += ["{:.3f}, {:.2f}".format(*our_scores), f"{a:.1f}", f"{b / a:.1f}×"]
        else:
            cells += ["", "", "not reached"]
        print("|", " | ".join(map(str, cells)), "|", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "--corpora", nargs="*", default=["Tweet"], help="to race on; also GoogleNews and Wiki20k"
    )
    parser.add_argument("--threads", type=int, default=2, help="in the race")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--their-seeds", type=int, default=1, help="100 epochs each")
    options = parser.parse_args()
    ours(load("Tweet")[:400], 1, 1), theirs(load("Tweet")[:400], 1, 1)  # imports
    print("| Corpus | Threads | sktopic | The authors' | Ratio |\n" + "|---" * 5 + "|")
    for corpus_name in TIMED_EPOCHS:
        for threads in 1, 2:
            print_epochs(corpus_name, threads)
    print(
        "\n| Corpus | Goal: their | Their epochs | NPMI, diversity | Seconds | Our epochs, by seed "
        "| NPMI, diversity | Seconds | Ratio |\n" + "|---" * 9 + "|"
    )
    for corpus_name in options.corpora:
        print_race(corpus_name, options.threads, options.seeds, options.their_seeds)
