"""The table of effects, or of expected shares."""

from numbers import Real
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from scipy import stats

from sktopic._data.texts import rereadable
from sktopic._utils.messages import name_some, warn
from sktopic._utils.types import Floats
from sktopic.base._topics import Topics, as_shares
from sktopic.inspection._effects.regression import Estimates, pool, regress
from sktopic.inspection._effects.sample import Sample, sample_of
from sktopic.inspection._effects.shares import SCALES, matched_shares
from sktopic.inspection._reading import Reading

if TYPE_CHECKING:
    import pandas as pd

# The columns that hold no covariate, in a table of expected shares.
RESULT_COLUMNS = frozenset(
    ["topic", "name", "estimate", "std_error", "low", "high", "observed", "seed_sd", "df", "scale"]
)


def covariate_effects(
    estimator: Any,
    X: Any,
    formula: str,
    *,
    covariates: Any = None,
    at: Any = None,
    cluster: Any = None,
    weights: Any = None,
    scale: Literal["auto", "corrected", "theta"] = "auto",
    confidence: float = 0.95,
) -> "pd.DataFrame":
    """Regress each topic's share on the documents' covariates.

    The regression is linear, and leaves out the empty documents. Its standard errors come from
    the jackknife over clusters (CR3), or over documents (HC3), with Satterthwaite's degrees of
    freedom. They stay valid if the model was fitted with the same covariates.

    Parameters
    ----------
    estimator : estimator or list of estimators
        A fitted topic model, Pipeline or search. If it has several chains, as ``LDA(n_init=5)``
        has, the intervals include their disagreement. So they do for a list of models that
        differ in their seeds, whose topics are matched to those of the first.
    X : texts, token lists, table or count matrix
        The documents. Passages from `sktopic.preprocessing.split_documents` are clustered by
        their parent, and each parent counts as one document, however long it is.
    formula : str
        In formulaic's notation, such as ``"party + bs(date, df=5)"``. Text is a category, and
        a date is a number of years. A formula is code: take none from a stranger.
    covariates : table or dict of columns, default=None
        A row for each document. None means `X`.
    at : str, list of str, dict or table, default=None
        If given, the result is each topic's expected share at these values, averaged over the
        covariates that are left out. A dict gives every combination of its lists, and a table
        its own rows. A bare name stands for all of a column's values, or 100 across its range.
    cluster : str or array of shape (n_documents,), default=None
        The column, or the values, that documents share if they are not independent, such as
        their author.
    weights : str or array of shape (n_documents,), default=None
        The column, or the values, of sampling weights, such as a survey's.
    scale : {"auto", "corrected", "theta"}, default="auto"
        "theta" regresses the model's θ. That is shrunk towards the prior, so it understates
        effects, above all in short texts. "corrected" undoes the shrinkage. "auto" chooses that
        where the model allows it, unless the prior has the formula's terms already, as
        the ``prevalence`` of an `sktopic.STM` may.
    confidence : float, default=0.95
        The intervals' level.

    Returns
    -------
    effects : pandas.DataFrame
        A row for each topic and term: ``topic``, ``name``, ``term``, ``estimate``,
        ``std_error``, ``low``, ``high``, ``p_value``, ``p_adjusted`` (by Benjamini and Hochberg,
        over the topics), ``df`` and ``scale``. Several chains add ``seed_sd``, the standard
        deviation of their estimates. With `at`, its columns replace ``term``, and the
        ``observed`` mean share replaces the p-values. ``effects.attrs`` holds ``n_documents``,
        ``n_clusters`` and ``n_chains``.

    References
    ----------
    M. Roberts, B. Stewart and D. Tingley, "stm: an R package for structural topic models",
    Journal of Statistical Software, 2019.

    R. Bell and D. McCaffrey, "Bias reduction in standard errors for linear regression with
    multi-stage samples", Survey Methodology, 2002.

    D. Rubin, "Multiple imputation for nonresponse in surveys", Wiley, 1987.

    Examples
    --------
    >>> import pandas as pd
    >>> from sktopic import SeededLDA
    >>> from sktopic.inspection import covariate_effects
    >>> texts = ["The cat chased a dog.", "Banks raised loans.", "Banks raised loans."] * 20
    >>> corpus = pd.DataFrame({"text": texts, "desk": ["home", "city", "home"] * 20})
    >>> model = SeededLDA(seed_words={"pets": ["cat"], "money": ["loans"]}, random_state=0)
    >>> effects = covariate_effects(model.fit(corpus), corpus, "desk")
    >>> print(*effects.loc[1, ["name", "term"]], effects.loc[1, "estimate"].round(2))
    pets desk[T.home] 0.5
    >>> covariate_effects(model, corpus, "desk", at="desk")["estimate"].round(2).tolist()
    [0.0, 0.5, 1.0, 0.5]
    """
    import pandas as pd

    from sktopic._data.formula import DesignMatrix
    from sktopic.inspection._effects.cases import Cases

    if not isinstance(confidence, Real) or not 0 < confidence < 1:
        raise ValueError(f"confidence must lie between 0 and 1, not {confidence!r}.")
    if not isinstance(scale, str) or scale not in SCALES:
        raise ValueError(f"scale must be one of {name_some(SCALES)}, not {scale!r}.")
    models, X = _models(estimator), rereadable(X)
    indices = [getattr(table, "index", None) for table in (X, covariates)]
    if all(isinstance(i, pd.Index) for i in indices) and not X.index.equals(covariates.index):
        raise ValueError("X and covariates have different indices. Put their rows in one order.")
    table, reading = X if covariates is None else covariates, Reading(models[0], X)
    design = DesignMatrix(formula, table)
    cases = None if at is None else Cases(at, design, table)
    if len(reading.is_empty) != len(design.matrix):
        raise ValueError(
            f"X has {len(reading.is_empty):,} documents, but covariates {len(design.matrix):,} "
            "rows."
        )
    sample = sample_of(reading, covariates, cluster, weights)
    asked = np.eye(len(design.terms)) if cases is None else cases.contrasts(sample)
    chains, used_scale, noisy = matched_shares(models, X, formula, scale)
    shares = np.hstack(chains + (noisy or []))[sample.rows]
    found, more = regress(design.matrix[sample.rows], design.terms, shares, sample, asked), {}
    if noisy:
        values, variances, dfs = (np.hsplit(part, 2) for part in found)
        found = Estimates(values[0], np.maximum(*variances), dfs[0])
    if len(chains) > 1:
        found, between = pool(found, len(chains))
        more["seed_sd"] = np.sqrt(between)
    _check_known(found, sample, design.terms if cases is None else None)

    results = _intervals(found, confidence)
    if cases is None:
        rows, results = pd.DataFrame({"term": design.terms}), results | _tests(found)
    else:
        rows = cases.table.rename(columns=lambda c: f"at_{c}" if c in RESULT_COLUMNS else c)
        results["observed"] = cases.observed(np.mean(chains, axis=0)[sample.rows], sample)
        results = results if models[0].is_signed else _bounded(results)
    effects = _long(models[0].names, rows, results | more | {"df": found.dfs})
    effects["scale"] = "score" if models[0].is_signed else used_scale
    effects.attrs = {
        "n_documents": len(sample.rows),
        "n_clusters": sample.n_clusters,
        "n_chains": len(chains),
    }
    return effects


def _models(estimator: Any) -> list[Topics]:
    models = list(map(Topics, estimator if isinstance(estimator, list | tuple) else [estimator]))
    if len(sizes := sorted(set(map(len, models)))) != 1:
        raise ValueError(
            f"A list must hold models with one number of topics, but these have {sizes}. Fit "
            "the same model with several seeds."
        )
    if len(models) > 1:  # a signed topic may come out with either sign
        for topics in models:
            topics.require_probabilities("Matching the topics of several fits", "Pass one model.")
    return models


def _check_known(found: Estimates, sample: Sample, terms: list[str] | None) -> None:
    """Refuse, or warn of, estimates that rest on a single document or cluster."""
    is_unknown = np.isnan(found.variances[:, 0])
    if not is_unknown.any():
        return
    if sample.n_clusters == len(sample.rows):
        raise ValueError(
            "A single document decides a term, as when a category has only one, so its error is "
            "unknown. Merge or drop the rare categories."
        )
    cause = "as when a category has only one cluster, or the passages of only one document"
    if is_unknown.all():
        raise ValueError(
            f"A single cluster decides each estimate, {cause}, so the errors are unknown. Merge "
            "the rare categories, or cluster by something smaller."
        )
    which = name_some(np.array(terms)[is_unknown].tolist()) if terms else "some of the shares"
    warn(f"A single cluster decides {which}, {cause}. Those errors are unknown, and left empty.")


def _intervals(found: Estimates, confidence: float) -> dict[str, Floats]:
    errors = np.sqrt(found.variances)
    margins = stats.t.ppf((1 + confidence) / 2, found.dfs) * errors
    low, high = found.values - margins, found.values + margins
    return {"estimate": found.values, "std_error": errors, "low": low, "high": high}


def _tests(found: Estimates) -> dict[str, Floats]:
    ratios = np.abs(found.values) / np.sqrt(found.variances).clip(1e-12)
    p_values = 2 * stats.t.sf(ratios, found.dfs)
    adjusted = stats.false_discovery_control(np.nan_to_num(p_values, nan=1), axis=1)
    adjusted = np.where(np.isnan(p_values), np.nan, np.reshape(adjusted, p_values.shape))
    return {"p_value": p_values, "p_adjusted": adjusted}


def _bounded(results: dict[str, Floats]) -> dict[str, Floats]:
    """Bring shares into [0, 1]. An interval keeps all that it held of that range.

    It also keeps its margin around an estimate that moves, and so never shrinks to a point.
    """

    def inside(shares: Floats) -> Floats:
        return (as_shares(shares.clip(0)) * shares.sum(axis=1, keepdims=True)).clip(0, 1)

    shift = (estimates := inside(results["estimate"])) - results["estimate"]
    return results | {
        "estimate": estimates,
        "low": (results["low"] + shift.clip(max=0)).clip(0, 1),
        "high": (results["high"] + shift.clip(min=0)).clip(0, 1),
        "observed": results["observed"].clip(0, 1),
    }


def _long(names: list[str], rows: "pd.DataFrame", results: dict[str, Floats]) -> "pd.DataFrame":
    """Turn arrays of rows × topics into a table, topic by topic."""
    import pandas as pd

    ids, places = np.divmod(np.arange(len(names) * len(rows)), len(rows))
    named = pd.DataFrame({"topic": ids, "name": np.array(names, dtype=object)[ids]})
    found = pd.DataFrame({name: values.T.ravel() for name, values in results.items()})
    return pd.concat([named, rows.iloc[places].reset_index(drop=True), found], axis=1)
