"""Words, layers and figures, shared by the app, the summary and pictures."""
