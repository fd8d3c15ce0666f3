"""The server behind ``sktopic dashboard``. It has no public names."""

__all__: list[str] = []
