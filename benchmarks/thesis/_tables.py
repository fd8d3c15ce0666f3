"""Results as Markdown."""

import numpy as np


def beside(values, published=None, digits=3):
    """Return the mean and standard deviation of the values, and the published one in brackets."""
    ours = f"{np.mean(values):.{digits}f}"
    if len(values) > 1:
        ours += f" ± {np.std(values, ddof=1):.{digits}f}"
    text = ours if published is None else f"{ours} ({published})"
    return text.replace("-", "−")


def print_table(title, header, rows):
    print(f"\n{title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print("|", " | ".join(map(str, row)), "|")
