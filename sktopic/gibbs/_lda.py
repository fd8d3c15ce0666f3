"""Latent Dirichlet allocation."""

from dataclasses import KW_ONLY
from typing import Any, ClassVar, Literal

from sktopic._compat import StrOptions
from sktopic._estimator import estimator
from sktopic.gibbs._base import GibbsTopicModel


@estimator
class LDA(GibbsTopicModel):
    """Latent Dirichlet allocation, fitted by collapsed Gibbs sampling.

    Each document is a mixture θ of topics, and each topic a distribution φ over words. Both
    are estimated from the tokens' conditional topic probabilities, averaged over the end
    of the chain. One seed gives one model, with any number of threads.

    Parameters
    ----------
    sampler : {"auto", "dense", "sparse"}
        Both draw from the same distribution. The sparse one is faster with many topics,
        and "auto" takes it from 200 on.

    References
    ----------
    D. Blei, A. Ng and M. Jordan, "Latent Dirichlet allocation", JMLR, 2003.

    T. Griffiths and M. Steyvers, "Finding scientific topics", PNAS, 2004.

    S. Terragni, PhD thesis, section 2.4.

    Examples
    --------
    >>> from sktopic import LDA
    >>> texts = ["The cat chased a dog.", "Banks raised their loan rates."] * 10
    >>> lda = LDA(n_components=2, random_state=0).fit(texts)
    >>> sorted(sorted(words) for words in lda.top_words(3))[1]
    ['cat', 'chased', 'dog']
    >>> bool(lda.transform(["A dog and a cat"]).max() > 0.9)
    True
    """

    _: KW_ONLY
    sampler: Literal["auto", "dense", "sparse"] = "auto"

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "sampler": [StrOptions({"auto", "dense", "sparse"})]
    }
