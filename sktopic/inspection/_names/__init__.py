"""Proposing names and descriptions for topics."""
