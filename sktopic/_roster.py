"""The models by name, and what some need besides texts, for the command line and the dashboard."""

import sktopic

MODEL_NAMES = sorted((name for name in sktopic.__all__ if name[0].isupper()), key=str.lower)

# Without labels, or without one of these parameters, a model would quietly be a plainer one.
NEED_LABELS = {"LabeledLDA", "SupervisedLDA"}
NEED_ONE_OF = {
    "ConstrainedLDA": ("must_link", "cannot_link"),
    "EntityConstrainedLDA": ("must_link", "cannot_link"),
    "EntityConstrainedRTM": ("must_link", "cannot_link"),
    "MetaLDA": ("doc_features", "embeddings"),
    "SeededLDA": ("seed_words",),
}
