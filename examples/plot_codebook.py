"""
From a first model to a codebook
================================

Correct the topics of one week's messages to a shop, code the next week's, and add what is new.
"""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

from sktopic import LDA
from sktopic.editing import add_topics, drop_topics, reduce_topics
from sktopic.inspection import assign_topics, propose_names, suggest_edits
from sktopic.plotting import TopicTreeDisplay

# Each made-up message joins two phrases about one subject.
PHRASES = {
    "delivery": "my parcel is late|the courier lost my parcel|tracking shows no delivery|"
    "the delivery is late again|no courier came|the parcel has no tracking number",
    "refund": "I want a refund|the refund has not reached my bank|please return my money|"
    "when is the money paid back|my bank shows no refund|a refund was promised",
    "login": "I forgot my password|the login page rejects my password|my account is locked|"
    "please reset my password|the reset link expired|login to my account fails",
    "size": "the shoes are too small|I need a larger size|the size chart is wrong|"
    "can I swap the shoes|the jacket is too small|which size of jacket fits",
    "spam": "win a free prize|click here for a bonus|cheap casino bonus|"
    "claim your lottery prize|click to win|free lottery tickets",
    "voucher": "my voucher code is invalid|the discount was not applied|checkout ignores my coupon|"
    "the voucher gives no discount|where do I enter the coupon code|the voucher failed at checkout",
}
rng = np.random.default_rng(0)


def messages(subjects, n):
    """Return n messages about each subject."""
    pairs = (rng.choice(PHRASES[s].split("|"), 2, replace=False) for s in subjects * n)
    return [f"{first}, and {second}." for first, second in pairs]


old = ["delivery", "refund", "login", "size", "spam"]
week1 = messages(old, 60)
week2 = messages(old, 20) + messages(["voucher"], 25)

# %%
# The first model has more topics than there are subjects, and the tree shows which belong together.
first = LDA(8, random_state=0).fit(week1)
TopicTreeDisplay.from_estimator(first, week1)
print(suggest_edits(first, week1))

# %%
# Merge along the tree until five are left, drop the spam, and name the rest.
model = reduce_topics(first, week1, 5)
model = drop_topics(model, [assign_topics(model, ["win a free prize"], threshold=0)["topic"][0]])
model.set_topic_names(propose_names(model, week1))
print(*model.edits_, sep="\n")

# %%
# In week 2, the messages about vouchers fit no topic. ``add_topics`` gives them one, and the old
# topics keep their ids and names.
before = assign_topics(model, week2)
model = add_topics(model, week2)
model.set_topic_names(propose_names(model, week2))
after = assign_topics(model, week2)

coded = {"before adding": before, "after adding": after}
counts = {when: t["name"].fillna(t["reason"]).value_counts() for when, t in coded.items()}
pd.DataFrame(counts).plot.barh(xlabel="messages in week 2", ylabel="")
plt.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, frameon=False)
plt.tight_layout()
plt.show()
