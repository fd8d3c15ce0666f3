"""
Suggesting links in a network
=============================

A docstring's "See Also" section links it to others, as citations link papers. `RTM` learns
topics that explain both words and links, and then suggests links for texts that have none.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.model_selection import train_test_split

from sktopic import RTM
from sktopic.datasets import load_docstrings

old, new = train_test_split(load_docstrings(), test_size=0.2, random_state=0)
model = RTM(50, max_iter=200, random_state=0).fit(old)

# %%
# The model gets only the texts of the new documents. Their authors' links are the answers.
answers = [set(links) & set(old["id"]) for links in new["links"]]
new, answers = new[list(map(bool, answers))], list(filter(None, answers))

first = model.suggest_links(new["text"][:4], n=3)
for row, targets in first.groupby("row")["target"]:
    print(new["id"].iloc[row], *targets, sep="\n    ")

# %%
# What share of the true links is among the first suggestions? Topics find the right region of
# the network. To rank within it, the default method also looks at the words themselves.
_, ax = plt.subplots(figsize=(6.4, 4), layout="constrained")
n = np.arange(1, 31)
for method, label, style in ("combined", "the default", "-"), ("link_function", "topics", "--"):
    suggested = model.suggest_links(new["text"], n=len(n), method=method)
    is_true = [link.target in answers[link.row] for link in suggested.itertuples()]
    found = np.reshape(is_true, (len(new), len(n))).sum(axis=0).cumsum()
    ax.plot(n, found / sum(map(len, answers)), style, label=label)
ax.plot(n, n / len(old), ":", label="chance")
ax.set(xlabel=f"suggestions, out of {len(old):,} documents", ylabel="share of true links found")
ax.legend()
plt.show()
