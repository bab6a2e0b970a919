"""The review screen: the summary of a piece of work, its files and its diff."""
