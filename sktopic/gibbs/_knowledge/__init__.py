"""What models add to LDA from features, languages, responses and word constraints."""
