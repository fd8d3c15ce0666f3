"""The forms that documents and their columns come in."""
