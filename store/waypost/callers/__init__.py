"""Telling who is calling: the person, a named agent, or a session of an agent host."""
