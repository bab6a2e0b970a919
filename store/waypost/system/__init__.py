"""What lies around the store: git, processes and files."""
