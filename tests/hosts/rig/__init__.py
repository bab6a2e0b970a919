"""Runs real agent hosts against a scripted model: `model` scripts and records, `hosts` starts them."""
