"""
Suggesting links in a network
=============================

A docstring's "See Also" section links it to others, as citations link papers. The relational
topic model, `RTM`, learns from both words and links, and then suggests links for new texts.
"""

import matplotlib.pyplot as plt
import numpy as np
from sklearn.model_selection import train_test_split

from sktopic import RTM
from sktopic.datasets import load_docstrings

old, new = train_test_split(load_docstrings(), test_size=0.2, random_state=0)
model = RTM(50, max_iter=200, random_state=0).fit(old)

# %%
# The model sees only the texts of the new documents. Their real links are the correct answers.
answers = [set(links) & set(old["id"]) for links in new["links"]]
new, answers = new[list(map(bool, answers))], list(filter(None, answers))

first = model.suggest_links(new["text"][:4], n=3)
for row, targets in first.groupby("row")["target"]:
    print(new["id"].iloc[row], *targets, sep="\n    ")

# %%
# How many of the true links are among the top suggestions? Topics alone narrow the search to
# related documents. The default method also compares the words themselves, and ranks them better.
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
