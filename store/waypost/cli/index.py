"""Every command, under its heading in the help, with the module that is loaded to run it."""

FIRST_SECTION = "Start"
COMPLETION_VARIABLE = "_WAYPOST_COMPLETE"
# What a person needs first, in the order that they meet them. The help only names the others.
EVERYDAY = "demo init setup import create list show start inbox answer review merge"

SECTIONS: dict[str, dict[str, str]] = {
    FIRST_SECTION: {"init": "store", "import": "exchange"},
    "Connect agents": {
        "setup": "setup",
        "rules": "setup",
        **dict.fromkeys(("prime", "mcp", "hook"), "agents"),
    },
    "Find work": dict.fromkeys(
        ("ready", "blocked", "list", "show", "search", "why", "history", "activity"), "finding"
    ),
    "Do work": {
        **dict.fromkeys(
            ("claim", "checkpoint", "note", "handoff", "submit", "release", "heartbeat", "whoami"), "working"
        ),
        **dict.fromkeys(("verify", "check"), "verifying"),
        "close": "status",
    },
    "Organise work": {
        **dict.fromkeys(("create", "update"), "tasks"),
        **dict.fromkeys(("block", "unblock", "defer", "reopen"), "status"),
        "dep": "tasks",
    },
    "Remember": dict.fromkeys(
        ("decide", "decisions", "invariant", "invariants", "remember", "recall", "memories", "forget"),
        "knowledge",
    ),
    "Plans and docs": {
        "plan": "plans",
        "doc": "documents",
        **dict.fromkeys(("stale", "confirm"), "verifying"),
    },
    "Supervise": {
        **dict.fromkeys(("digest", "stats"), "digest"),
        **dict.fromkeys(("inbox", "review", "approve", "reject"), "supervising"),
        "merge": "merging",
        "start": "starting",
        **dict.fromkeys(("agents", "undo"), "supervising"),
        **dict.fromkeys(("ask", "answer", "tell"), "talking"),
    },
    "Share": {
        "sync": "exchange",
        "team": "team",
        "export": "exchange",
        **dict.fromkeys(("conflicts", "resolve"), "supervising"),
    },
    "Upkeep": {
        **dict.fromkeys(("config", "doctor", "backup", "restore"), "store"),
        "redact": "supervising",
        "completion": "completion",
    },
}
MODULES = {name: module for section in SECTIONS.values() for name, module in section.items()}

# The spellings that agents bring from other trackers.
ALIASES = {
    "new": "create",
    "view": "show",
    "done": "close",
    "comment": "note",
    "unclaim": "release",
    "ls": "list",
}
