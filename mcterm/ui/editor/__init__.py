"""The maze editor: `document.MazeDocument`, `screen.EditorScreen` and `saving.confirm_quit`.

Nothing is imported here, so that a document can be opened before Textual has loaded.
"""
