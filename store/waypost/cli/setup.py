"""Commands that connect a project to agent hosts."""

import os

from waypost.cli.command import argument, command, option
from waypost.cli.door import Door
from waypost.errors import BadInput, Refused
from waypost.hosts.hook_input import HOSTS
from waypost.operations import settings
from waypost.render import paint, reports
from waypost.render.layout import lines
from waypost.util.text import counted

_CAVEATS = {
    "codex": ["Codex runs these commands outside its sandbox."],
    "cursor": ["Cursor uses these lists in place of the allowlists in its own settings."],
}


@command("waypost setup claude", "waypost setup codex --check", "waypost setup cursor --remove")
@argument("host", choices=HOSTS)
@option("--check", is_flag=True, help="Change nothing; say what works. Exits 3 if something is broken.")
@option("--remove", is_flag=True, help="Take out what setup put in. The store stays.")
@option(
    "--permissions/--no-permissions",
    help="Let agents use the MCP tools and everyday commands unasked. Default: your last choice, else yes.",
)
def setup(door: Door, host: str, check: bool, remove: bool, permissions: bool | None) -> int:
    """Connect Claude Code, Codex, Gemini CLI or Cursor to this project.

    It writes the host's hooks, MCP server, permissions and instructions.
    """
    from waypost.hosts.setup import install, layout
    from waypost.hosts.setup.check import findings
    from waypost.hosts.setup.permissions import ALLOWED
    from waypost.system.agent_hosts import TITLES

    if check and remove:
        raise BadInput("Give --check or --remove, not both.")
    if permissions is not None and (check or remove):
        raise BadInput("Permissions are chosen when setting up. Leave out --check and --remove.")
    cwd, title = os.getcwd(), TITLES[host]
    if check:
        found = findings(cwd, host)
        works = all(one.state != "broken" for one in found)
        text = lines(*(reports.finding(one.state, one.message) for one in found))
        door.say({"host": host, "ok": works, "findings": found}, text)
        return 0 if works else Refused.exit_code
    had_store = layout.find_project(cwd).has_store
    changes = install.remove(cwd, host) if remove else install.install(cwd, host, permissions)
    listed = [f"  {one.action}  {one.path}  {paint.faint(', '.join(one.parts))}" for one in changes]
    if remove:
        heading = f"Removed Waypost from {title}. The store stays." if changes else "Nothing to remove."
        door.say({"host": host, "changes": changes}, lines(heading, *listed))
        return 0
    found = findings(cwd, host)
    remaining = [f"  {reports.finding(one.state, one.message)}" for one in found if one.state != "ok"]
    project = layout.find_project(cwd)
    allowed = () if install.has_declined(project, host) else ALLOWED
    door.say(
        {
            "host": host,
            "changes": changes,
            "store_created": not had_store,
            "allowed": allowed,
            "findings": found,
        },
        lines(
            "" if had_store else f"Made the store in {project.store}.",
            f"Set up {title}:" if changes else f"{title} is already set up.",
            *listed,
            *_about_permissions(host, allowed),
            _about_the_trail(door),
            *(("Left for you:", *remaining) if remaining else ()),
        ),
    )
    return 0


def _about_permissions(host: str, allowed: tuple[str, ...]) -> list[str]:
    if not allowed:
        return [f"No permissions are granted, as you chose. To grant: `waypost setup {host} --permissions`."]
    return [
        f"Allowed without asking: the MCP tools and {len(allowed)} everyday commands, such as claim.",
        "  None runs a command, writes outside the store, pushes or destroys.",
        *(f"  {caveat}" for caveat in _CAVEATS.get(host, ())),
        f"  To take that back: `waypost setup {host} --no-permissions`.",
    ]


def _about_the_trail(door: Door) -> str:
    if not door.run(settings.get, "trail"):
        return "The trail is off, so nothing that the hooks see is kept."
    return lines(
        "The hooks keep a trail of each agent's prompts, edits and commands, on this machine only.",
        "  To switch it off: `waypost config set trail false`.",
    )


@command("waypost rules", "waypost rules --check")
@option("--check", is_flag=True, help="Change nothing. Exits 3 if a file is out of date.")
def rules(door: Door, check: bool) -> int:
    """Write the invariants into AGENTS.md and the hosts' own rules files."""
    from waypost.hosts.rules import update

    done = update(door.session, write=not check)
    count, outdated = counted(done.invariants, "invariant"), ", ".join(done.outdated)
    if outdated:
        text = f"Out of date: {outdated}. Run `waypost rules`." if check else f"Updated {outdated}: {count}."
    elif done.invariants:
        text = f"Up to date: {count} in {', '.join(done.files)}."
    else:
        text = "There are no invariants to write. Add one with `waypost invariant add TEXT`."
    door.say(done, text)
    return Refused.exit_code if check and outdated else 0
