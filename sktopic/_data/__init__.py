"""Validating and converting the documents and columns that users pass."""
