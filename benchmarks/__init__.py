"""Each module's `figures()` yields the name, value and target of what it measures."""

Figure = tuple[str, str, str]
