"""The formats that the store is imported from and exported to, and the git transport of sync."""
