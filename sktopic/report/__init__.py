"""A fitted model as one HTML file, to browse offline and to mail."""

from sktopic.report._page import write_report

__all__ = ["write_report"]
