"""What an open app holds, without Textual: the worker, its pace and the maze being edited."""
