"""A store's part in a team: the relay, what it sends and takes, and how claims are decided."""
