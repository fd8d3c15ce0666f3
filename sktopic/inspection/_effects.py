"""How topics' shares vary with the documents' covariates."""

from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, stats

from sktopic._data.counts import Counts
from sktopic._data.texts import rereadable
from sktopic._utils.memory import FLOATS_AT_ONCE
from sktopic._utils.messages import name_some, warn
from sktopic._utils.types import Floats
from sktopic.base._topics import Topics
from sktopic.inspection._reading import Reading

if TYPE_CHECKING:
    import pandas as pd

UNUSED = 0.05  # a topic below this fraction of an even share is little more than its prior
MOST_INFLATION = 100  # the largest variance inflation factor that a topic's share may have
MOST_NEGATIVE = 0.05  # how far below zero the estimated shares of the corpus may sum


def covariate_effects(
    estimator: Any,
    X: Any,
    formula: str,
    *,
    covariates: Any = None,
    at: Any = None,
    confidence: float = 0.95,
) -> "pd.DataFrame":
    """Regress each topic's share on the documents' covariates.

    A model's θ is drawn towards its prior, which would shrink every effect, above all in
    short texts. So for LDA and its variants the shares are estimated again without bias, and
    documents without a known word are left out. The errors in those estimates are part of the
    residuals, and so of the intervals. The topics themselves are taken as given.

    Parameters
    ----------
    estimator : estimator
        A fitted topic model, Pipeline or search.
    X : texts, token lists, table or count matrix
        The documents.
    formula : str
        In formulaic's notation, such as ``"party + bs(date, df=5)"``. Text is a category, and
        a date is a number of years. A formula is code: take none from a stranger.
    covariates : table or dict of columns, default=None
        A row for each document. None means `X`.
    at : table or dict of columns, default=None
        Values of the covariates. If given, the result is each topic's expected share at each
        row, such as topics over time, in place of the coefficients.
    confidence : float, default=0.95
        The intervals' level.

    Returns
    -------
    effects : pandas.DataFrame
        A row for each topic and term: ``topic``, ``name``, ``term``, ``estimate``,
        ``std_error``, ``low``, ``high`` and ``p_value``. With `at`, its columns replace
        ``term``, and there is no p-value.

    References
    ----------
    M. Roberts, B. Stewart and D. Tingley, "stm: an R package for structural topic models",
    Journal of Statistical Software, 2019.

    J. MacKinnon and H. White, "Some heteroskedasticity-consistent covariance matrix
    estimators with improved finite sample properties", Journal of Econometrics, 1985.

    Examples
    --------
    >>> import pandas as pd
    >>> from sktopic import SeededLDA
    >>> from sktopic.inspection import covariate_effects
    >>> texts = ["The cat chased a dog.", "Banks raised loans.", "Banks raised loans."] * 20
    >>> corpus = pd.DataFrame({"text": texts, "desk": ["home", "city", "home"] * 20})
    >>> model = SeededLDA(seed_words={"pets": ["cat"], "money": ["loans"]}, random_state=0)
    >>> effects = covariate_effects(model.fit(corpus), corpus, "desk")
    >>> print(*effects.loc[1, ["name", "term", "estimate"]])
    pets desk[T.home] 0.5...
    """
    import pandas as pd

    from sktopic._data.covariates import to_pandas
    from sktopic._data.formula import DesignMatrix

    if not isinstance(confidence, Real) or not 0 < confidence < 1:
        raise ValueError(f"confidence must lie between 0 and 1, not {confidence!r}.")
    topics, X = Topics(estimator), rereadable(X)
    indices = [getattr(table, "index", None) for table in (X, covariates)]
    if all(isinstance(i, pd.Index) for i in indices) and not X.index.equals(covariates.index):
        raise ValueError("X and covariates have different indices. Put their rows in one order.")
    design = DesignMatrix(formula, X if covariates is None else covariates)
    asked = np.eye(len(design.terms)) if at is None else design.at(at)
    shares, used = _shares(topics, X)
    if len(shares) != len(design.matrix):
        raise ValueError(
            f"X has {len(shares):,} documents, but covariates {len(design.matrix):,} rows."
        )
    estimates, errors = _regress(design.matrix[used], shares[used], asked, design.terms)

    student = stats.t(used.sum() - len(design.terms))
    margins = student.ppf((1 + confidence) / 2) * errors
    results = {"estimate": estimates, "std_error": errors}
    results |= {"low": estimates - margins, "high": estimates + margins}
    if at is None:
        results["p_value"] = 2 * student.sf(np.abs(estimates) / np.maximum(errors, 1e-12))
    rows = pd.DataFrame({"term": design.terms}) if at is None else to_pandas(at, "`at`")
    ids = np.repeat(np.arange(shares.shape[1]), len(rows))
    named = pd.DataFrame({"topic": ids, "name": np.array(topics.names, dtype=object)[ids]})
    found = pd.DataFrame({name: values.T.ravel() for name, values in results.items()})
    rows = rows.rename(columns=lambda c: f"at_{c}" if c in {*named, *found} else c)
    return pd.concat([named, pd.concat([rows] * shares.shape[1], ignore_index=True), found], axis=1)


def _shares(topics: Topics, X: Any) -> tuple[Floats, NDArray[np.bool_]]:
    """Return each document's topic shares, and which documents have any."""
    if topics.is_ours and topics.model._is_dirichlet_mixture:
        counts = topics.count(topics.model_input(X))
        if (shares := _unmixed(topics, counts)) is not None:
            return shares, counts.doc_lengths > 0
        warn(
            "The topics are too alike, or too smooth, for their shares to be estimated without "
            "bias. θ is used instead, so effects are drawn towards 0. Refit with fewer topics or "
            "a lower topic_word_prior.",
        )
    return topics.theta(X), ~Reading(topics, X).is_empty


def _unmixed(topics: Topics, counts: Counts) -> Floats | None:
    """Estimate θ without bias, or return None if the topics are too alike for that.

    A document's expected word frequencies are θ @ φ, which weighted least squares inverts.
    """
    masses = topics.model._filled_doc_topic.mean(axis=0)
    in_use = masses > UNUSED / len(masses)
    phi = topics.weights[in_use]
    weighted = phi / (masses[in_use] @ phi)
    gram = weighted @ phi.T
    inverse = linalg.inv(gram) if np.linalg.cond(gram) < 1e12 else None
    if inverse is None or (inverse.diagonal() * gram.diagonal()).max() > MOST_INFLATION:
        return None
    shares = np.zeros((counts.shape[0], len(masses)))
    shares[:, in_use] = counts.floats() @ (inverse @ weighted).T
    overall = shares.sum(axis=0) / max(1, counts.n_tokens)
    if overall[overall < 0].sum() < -MOST_NEGATIVE:
        return None
    return shares / np.maximum(counts.doc_lengths, 1)[:, None]


def _regress(
    design: Floats, shares: Floats, asked: Floats, terms: list[str]
) -> tuple[Floats, Floats]:
    """Return ``asked @ coefficients`` for each topic, and its HC3 standard error."""
    if len(design) <= len(terms):
        raise ValueError(
            f"{len(design):,} documents are too few for {len(terms):,} terms. Use fewer."
        )
    scales = np.maximum(np.linalg.norm(design, axis=0), 1e-300)
    basis, triangle = linalg.qr(design / scales, mode="economic")
    if redundant := [t for t, d in zip(terms, triangle.diagonal(), strict=True) if abs(d) < 1e-11]:
        raise ValueError(
            f"The term(s) {name_some(redundant)} follow from the others. Leave them out; "
            "for cr() or cc(), add constraints='center'."
        )
    leverage = np.square(basis).sum(axis=1)
    if leverage.max() > 1 - 1e-9:
        raise ValueError(
            "A single document decides a term, as when a category has only one, so its error is "
            "unknown. Merge or drop the rare categories."
        )
    projected = basis.T @ shares
    squares = np.square((shares - basis @ projected) / (1 - leverage)[:, None])
    contrasts = linalg.solve_triangular(triangle, (asked / scales).T, trans="T").T
    pieces = np.array_split(contrasts, 1 + len(contrasts) * len(design) // FLOATS_AT_ONCE)
    variances = np.vstack([np.square(piece @ basis.T) @ squares for piece in pieces])
    return contrasts @ projected, np.sqrt(variances)
