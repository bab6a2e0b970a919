"""Carries out the keys that change records. Each action asks, calls an operation and reports."""
