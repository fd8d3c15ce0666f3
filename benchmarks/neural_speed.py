"""CombinedTM against its authors' package, at the thesis's settings and on the same threads.

It needs: pip install --no-deps contextualized-topic-models wordcloud; pip install matplotlib
"""

import os
import time

os.environ["TQDM_DISABLE"] = "1"

import numpy as np
import torch
from contextualized_topic_models.datasets.dataset import CTMDataset
from contextualized_topic_models.models import ctm
from corpora import embedded
from scipy.sparse import csr_matrix

from sktopic import CombinedTM
from sktopic.preprocessing import TextVectorizer

RUNS = {"Tweet": (8, 3), "GoogleNews": (3, 1)}  # epochs, which all take as long; and pairs


def ours(corpus, n_epochs, n_threads):
    start = time.perf_counter()
    CombinedTM(50, batch_size=200, max_iter=n_epochs, n_jobs=n_threads, device="cpu").fit(corpus)
    return time.perf_counter() - start


def theirs(corpus, n_epochs, n_threads):
    """Time training alone, and without loader processes, which slow it on few cores."""
    torch.set_num_threads(n_threads)
    vectorizer, vectors = TextVectorizer(), np.stack(corpus["embedding"])
    counts = csr_matrix(vectorizer.fit_transform(corpus))
    data = CTMDataset(vectors, counts, dict(enumerate(vectorizer.get_feature_names_out())))
    model = ctm.CombinedTM(
        bow_size=counts.shape[1],
        contextual_size=vectors.shape[1],
        n_components=50,
        hidden_sizes=(100,),
        batch_size=200,
        num_epochs=n_epochs,
        num_data_loader_workers=0,
    )
    start = time.perf_counter()
    model.fit(data, do_train_predictions=False)
    return time.perf_counter() - start


if __name__ == "__main__":
    print("| Corpus | Threads | sktopic | The authors' | Ratio |")
    for name, (n_epochs, n_pairs) in RUNS.items():
        corpus = embedded(name)
        ours(corpus[:400], 1, 1), theirs(corpus[:400], 1, 1)  # imports
        for n_threads in 1, 2:
            pairs = [
                [side(corpus, n_epochs, n_threads) for side in (ours, theirs)]
                for _ in range(n_pairs)
            ]
            a, b = np.median(pairs, axis=0) / n_epochs
            print(f"| {name} | {n_threads} | {a:.2f} | {b:.2f} | {b / a:.1f}× |", flush=True)
