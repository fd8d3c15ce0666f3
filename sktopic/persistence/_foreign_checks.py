"""What skops does not check: the indices and shapes that scikit-learn's native code follows."""

import inspect
from typing import Any

import numpy as np

TREE = "sklearn.tree._tree.Tree"
BINS = "sklearn.ensemble._hist_gradient_boosting.binning._BinMapper"
TREE_PREDICTOR = "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor"


def path_of(value: Any) -> str:
    """Return the import path of a class or a function, or else of the value's class."""
    named = value if inspect.isclass(value) or inspect.isfunction(value) else type(value)
    return f"{named.__module__}.{named.__name__}"


def check_foreign(part: Any) -> None:
    """Raise ValueError unless one of scikit-learn's objects is safe to predict with."""
    cls, held = type(part), vars(part)
    bases = [base.__name__ for base in cls.__mro__]
    # libsvm and the search for neighbours take too much for granted to be checked here.
    if "BaseLibSVM" in bases or "NeighborsBase" in bases:
        raise ValueError(
            f"{cls.__name__} cannot be checked, so a damaged file could crash Python. LinearSVC, "
            "forests and gradient boosting can be saved."
        )
    if held.get("_preprocessor") is not None:
        raise ValueError("Its categorical features cannot be checked. Use a OneHotEncoder.")
    if hidden := [name for name in held if inspect.isfunction(getattr(cls, name, None))]:
        raise ValueError(f"No saved {cls.__name__} has {hidden[0]!r}.")
    rules = [RULES[base] for base in bases if base in RULES]
    if rules and any(name.endswith("_") for name in held) and not rules[0](part):  # once fitted
        raise ValueError(f"{cls.__name__} holds a value that is out of its range.")
    if "tree_" in held and not _is_sound_tree(part.tree_, part.n_features_in_):
        raise ValueError(f"{cls.__name__} holds a tree that is out of its range.")


def _are_sound_splits(is_split: Any, left: Any, right: Any, feature: Any, n_features: int) -> bool:
    """Tell whether each node but the first has one earlier parent, and reads a real column."""
    parents, feature = np.flatnonzero(is_split), feature[is_split]
    children = np.array([left[is_split], right[is_split]])
    return (
        np.array_equal(np.sort(children, axis=None), np.arange(1, len(is_split)))
        and bool(np.all(children > parents) and np.all((feature >= 0) & (feature < n_features)))
        and len(is_split) > 0
    )


def _is_sound_tree(tree: Any, n_features: int) -> bool:
    if path_of(tree) != TREE or not 0 < tree.node_count == tree.capacity:
        return False
    left, right = tree.children_left, tree.children_right
    return (
        tree.n_features == n_features
        and tree.value.size > 0
        and _are_sound_splits(left != -1, left, right, tree.feature, n_features)
        and tree.compute_node_depths().max() - 1 <= tree.max_depth < tree.node_count
    )


def _is_sound_boosting(model: Any) -> bool:
    """One check of X serves all trees, which add to the first guess without looking at its size."""
    if model.init_ != "zero" and not path_of(model.init_).startswith("sklearn.dummy."):
        raise ValueError("Its init estimator cannot be checked. Use init=None.")
    trees, n_features = model.estimators_, model.n_features_in_
    return all(
        path_of(tree) == "sklearn.tree._classes.DecisionTreeRegressor"
        and tree.tree_.n_features == n_features
        for tree in trees.flat
    ) and model._raw_predict_init(np.zeros((2, n_features))).shape == (2, trees.shape[1])


def _is_sound_histogram_boosting(model: Any) -> bool:
    def is_sound(nodes: Any) -> bool:
        splits = nodes["is_leaf"] == 0, nodes["left"], nodes["right"], nodes["feature_idx"]
        return _are_sound_splits(*splits, model.n_features_in_) and not any(nodes["is_categorical"])

    trees = [tree for stage in model._predictors for tree in stage]
    return "_in_fit" not in vars(model) and all(
        path_of(tree) == TREE_PREDICTOR and is_sound(tree.nodes) for tree in trees
    )


def _is_sound_kmeans(model: Any) -> bool:
    centres = model.cluster_centers_
    return (
        centres.shape[1:] == (model.n_features_in_,)
        and centres.size > 0
        and len(getattr(model, "_counts", centres)) == len(centres)  # `partial_fit` writes to them
        and model._n_threads >= 1
    )


# By the name of a base class, so that none of them has to be imported.
RULES = {
    "BaseGradientBoosting": _is_sound_boosting,
    "BaseHistGradientBoosting": _is_sound_histogram_boosting,
    "_BaseKMeans": _is_sound_kmeans,
    "LatentDirichletAllocation": lambda model: (
        model.exp_dirichlet_component_.shape == (model.n_components, model.n_features_in_)
    ),
}
