"""One function for each thing that a user does. The doors and the workstation call only these.

An operation checks and normalises its arguments, opens the transaction, refreshes what may be stale and
adds the warnings. Its first argument is a `Call`, which `Session.run` supplies.
"""
