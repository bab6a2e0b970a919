"""Backlog.md, Task Master and GitHub. Each reader describes issues, and `snapshots` makes the events."""
