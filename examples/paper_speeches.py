"""
Speeches by party over time
===========================

What have presidents talked about in the State of the Union address since 1945, and do the parties
differ? The addresses are in the public domain. Put them in a table with the columns ``year``,
``president``, ``party`` and ``text``, and run ``python examples/paper_speeches.py speeches.csv``.
It takes about half a minute.
"""

import sys

from sktopic import STM
from sktopic.datasets import read_corpus
from sktopic.inspection import covariate_effects, propose_names, topic_table, words_by_group
from sktopic.plotting import CovariateEffectsDisplay, WordContrastDisplay, WordTrendsDisplay
from sktopic.preprocessing import split_documents

# %%
# Whole speeches would give topics of era and style, and their passages give subjects.
passages = split_documents(read_corpus(sys.argv[1]), max_words=150)
formula = "party + bs(year, df=6)"
model = STM(20, prevalence=formula, content="party", random_state=0).fit(passages)
model.set_topic_names(propose_names(model, passages))

topics = topic_table(model, passages, top_n=7, method="frex")
topics.to_csv("table1_topics.csv", index=False)
print(topics.to_string())

# %%
# A party belongs to a president and not to each of his speeches, so the errors are clustered by
# president. With so few presidents, the intervals are wide, as they should be.
effects = covariate_effects(model, passages, formula, cluster="president")
by_party = effects[effects["term"].str.startswith("party")]
by_party.to_csv("table2_parties.csv", index=False)
print(by_party[["name", "estimate", "low", "high", "p_adjusted"]].round(3))
CovariateEffectsDisplay.from_table(by_party, model).figure_.savefig("figure1_parties.pdf")

# %%
# The curves are averaged over the parties, and their dots are the observed means. Without
# ``cluster=``, passages are clustered by their speech.
curves = covariate_effects(model, passages, formula, at="year")
CovariateEffectsDisplay.from_table(curves, model).figure_.savefig("figure2_years.pdf")

# %%
# How do the parties word the topic of taxes, and how has its wording changed?
taxes = int(model.components_[:, model.words_.tolist().index("tax")].argmax())
words = words_by_group(model, passages, by="party")
words.to_csv("table3_words.csv", index=False)
contrast = WordContrastDisplay.from_table(words[words["topic"] == taxes], model)
contrast.figure_.savefig("figure3_wording.pdf")
trends = WordTrendsDisplay.from_estimator(model, passages, "year", topics=taxes)
trends.figure_.savefig("figure4_trends.pdf")
