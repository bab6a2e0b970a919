"""The formats of export."""

# Each export format, and where it goes unless told otherwise.
EXPORT_PATHS = {
    "waypost": "waypost.jsonl",
    "beads": "waypost-beads.jsonl",
    "markdown": "waypost-markdown",
    "three-file": "waypost-agents",
}


ONE_FILE_FORMATS = ("waypost", "beads")
