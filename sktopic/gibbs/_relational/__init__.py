"""What the relational models add to LDA: link functions and block models."""
