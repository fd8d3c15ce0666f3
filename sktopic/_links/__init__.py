"""Links between documents: reading them, and predicting them."""
