"""The speed-up that the grid's schedule allows, if a cell takes as long as it has tokens.

This is worked out from the cells' sizes, and not timed, so any machine can run it.
"""

import heapq

import numpy as np
from corpora import SPEED_CORPORA

from sktopic._data.counts import Counts
from sktopic.gibbs._sampler.grid import Grid
from sktopic.gibbs._sampler.plan import plan

THREADS = 2, 4, 8, 16


def speed_up(grid, n_threads):
    """Follow `Sweeps.may_start`: in order, each cell after the last with its documents or words."""
    n = grid.n_blocks
    sizes = np.diff(grid.cell_starts).reshape(n, n)
    free, start, docs_free, words_free = [0] * n_threads, 0, np.zeros(n), np.zeros(n)
    for turn, docs in np.ndindex(n, n):
        words = (docs + turn) % n
        start = max(start, heapq.heappop(free), docs_free[docs], words_free[words])
        docs_free[docs] = words_free[words] = end = start + sizes[docs, words]
        heapq.heappush(free, end)
    return sizes.sum() / max(free)


if __name__ == "__main__":
    print("| Corpus | Sampler | Blocks |", " | ".join(map(str, THREADS)), "|")
    for name, load in SPEED_CORPORA.items():
        counts = Counts.check(load())
        for sampler in "dense", "sparse":
            totals = counts.word_totals()
            grid = Grid(counts, totals, plan(counts, totals, 100, sampler))
            cells = " | ".join(f"{speed_up(grid, n_threads):.1f}" for n_threads in THREADS)
            print(f"| {name} | {sampler} | {grid.n_blocks} | {cells} |")
