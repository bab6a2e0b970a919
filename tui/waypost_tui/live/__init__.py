"""Reads and writes the store off the UI thread, and keeps the screen up to date with it."""
