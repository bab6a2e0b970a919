"""All that speaks to PostgreSQL. Nothing everyday imports it, and it knows nothing of the local store."""
