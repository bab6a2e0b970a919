"""Commands that get memory to agents."""

from waypost.cli.command import argument, command, option
from waypost.cli.door import Door


@command("waypost prime", "waypost prime --task wp-7k2m9qd4xe --budget 4000")
@option("--task", metavar="ID", help="Brief on this task instead of your own work.")
@option("--budget", type=int, metavar="BYTES", help="At most this long. Default: the briefing_bytes setting.")
def prime(door: Door, task: str | None, budget: int | None) -> None:
    """Print the briefing: what an agent needs to start or resume work."""
    from waypost.operations.briefing import prime

    briefed = door.run(prime, task=task, budget=budget)
    door.brief(briefed, briefed.briefing)


@command("waypost hook start --host claude")
@argument(
    "stage",
    choices=("start", "prompt", "before", "permission", "tool", "compact", "stop", "idle", "end"),
)
@option("--host", metavar="HOST", help="claude, codex, gemini or cursor. Default: detected from the input.")
def hook(door: Door, stage: str, host: str | None) -> int:
    """Answer a host's hook, given its JSON on stdin. `setup` installs these."""
    from waypost.hosts.hook import run

    return run([stage, *(("--host", host) if host else ()), *(("--as", door.name) if door.name else ())])


@command("waypost mcp", "waypost mcp --read-only")
@option("--read-only", is_flag=True, help="Offer no tool that writes.")
def mcp(door: Door, read_only: bool) -> None:
    """Serve this project's store over MCP, on stdin and stdout."""
    from waypost.mcp.server import serve

    serve(name=door.name, read_only=read_only)
