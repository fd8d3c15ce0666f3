"""Plumbing that knows nothing of topic models."""
