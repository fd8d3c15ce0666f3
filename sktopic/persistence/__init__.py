"""Saved models: one file of JSON and arrays, which loads without running code."""

from sktopic.persistence._store import load, save

__all__ = ["load", "save"]
