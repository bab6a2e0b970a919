"""Helpers that know nothing of the store: text, times, path patterns and credentials."""
