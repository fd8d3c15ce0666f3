"""`transform`'s kernel, which samples a lone document in another way than a batch."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from sktopic import LDA
from sktopic._data.counts import Counts
from sktopic._utils.threads import Team
from sktopic.gibbs._kernels import available_builds
from sktopic.gibbs._sampler.inference import infer_counts
from sktopic.gibbs._sampler.modifiers import Modifiers, Term


@given(
    length=st.sampled_from([1, 2, 9, 100, 1023, 1024, 1025, 2049]),
    n_topics=st.sampled_from([1, 2, 8, 9, 20, 33, 100]),
    prior=st.sampled_from([1e-10, 0.1, 1e10]),
    order=st.sampled_from("CF"),
    n_others=st.sampled_from([1, 10]),
    coupled=st.booleans(),
    seed=st.integers(0, 99),
)
def test_a_row_is_the_same_alone_in_a_batch_and_on_every_build(
    length, n_topics, prior, order, n_others, coupled, seed
):
    rng = np.random.default_rng(seed)
    phi = np.asarray(rng.dirichlet(np.full(30, 0.1), n_topics) + 1e-12, order=order)
    alpha = prior * rng.uniform(1, 2, n_topics)
    lengths = [length, 0, 3, *length + rng.integers(0, 9, n_others)]  # so row 0 is never alone
    X = rng.multinomial(lengths, np.full(30, 1 / 30))
    neighbours = rng.dirichlet(np.ones(n_topics), 3), np.array([5, 50, 500])

    def infer(X):
        terms = [Term("SharePotential", sparse.csr_array(np.ones((len(X), 3))))] * coupled
        modifiers = Modifiers(terms=terms, neighbours=neighbours)
        return infer_counts(Counts.check(X), phi, alpha, modifiers, 5, seed, Team(1), False)

    together = infer(X)
    assert_allclose(together.sum(axis=1), X.sum(axis=1), rtol=1e-4)
    for build in available_builds():
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("SKTOPIC_SIMD", build)
            assert_array_equal(infer(X[:1])[0], together[0])
            assert_array_equal(infer(X), together)


@pytest.mark.parametrize("part", [np.s_[:1], np.s_[:, :2]])
def test_topics_that_were_cut_are_refused(part):
    model = LDA(2, max_iter=1).fit([[1, 2, 3]])
    model.components_ = model.components_[part]
    with pytest.raises(ValueError, match="components_ has the shape"):
        model.transform([[1, 2, 3]])
