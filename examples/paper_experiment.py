"""
An experiment's open answers
============================

Gadarian and Albertson (2014) asked 341 Americans about immigration. Half were told to write what
worries them, and half what comes to mind. Does that treatment change what people write about, and
does it act alike on Democrats and Republicans?

The answers come with R's stm package. Export them there with
``write.csv(stm::gadarian, "gadarian.csv")``, and run
``python examples/paper_experiment.py gadarian.csv``. Any table with a text column, a 0/1
``treatment`` and a number ``pid_rep`` will do.
"""

import sys

from sktopic import STM
from sktopic.datasets import read_corpus
from sktopic.inspection import covariate_effects, describe_topics, topic_table
from sktopic.plotting import CovariateEffectsDisplay

answers = read_corpus(sys.argv[1])
formula = "treatment * pid_rep"

# %%
# So few answers leave the topics uncertain. With five fits, the intervals include how much an
# effect depends on the seed. The first fit gives the topics their ids.
fits = [STM(3, prevalence=formula, random_state=seed).fit(answers) for seed in range(5)]
model = fits[0]

# %%
# Table 1 has each topic's share, words and most typical answer.
described = describe_topics(model, answers)
model.set_topic_names(described["name"])
topics = topic_table(model, answers, top_n=7, method="frex")
topics.assign(example=described["description"]).to_csv("table1_topics.csv", index=False)
print(topics.to_string())

# %%
# Table 2 has the treatment's average effect, and figure 1 draws it. Report the table's ``scale``,
# and the adjusted p-values unless you chose the topic in advance.
effects = covariate_effects(fits, answers, "treatment").query("term == 'treatment'")
effects.to_csv("table2_effects.csv", index=False)
print(effects[["name", "estimate", "low", "high", "p_adjusted", "seed_sd", "scale"]].round(3))
CovariateEffectsDisplay.from_table(effects, model).figure_.savefig("figure1_effects.pdf")

# %%
# Figure 2 shows each arm's expected shares, from strong Democrats (0) to strong Republicans (1).
shares = covariate_effects(fits, answers, formula, at=["pid_rep", "treatment"])
CovariateEffectsDisplay.from_table(shares, model).figure_.savefig("figure2_party.pdf")
