"""Finds an action in the palette by its name, or by another word for it."""

import re

from textual.command import Hit, Hits
from textual.content import Content
from textual.system_commands import SystemCommandsProvider

from waypost_tui.screens.base import TabScreen

# What people call each action that its name does not say, by the id of its binding.
SYNONYMS = {
    "record.approve": "accept ok lgtm reply resolve",
    "record.confirm": "fresh valid",
    "record.edit": "rename title description change modify update",
    "record.end": "done finish complete resolve delete remove cancel archive forget retire drop",
    "record.merge": "land duplicate combine",
    "record.copy-id": "yank clipboard",
    "record.copy": "yank clipboard",
    "record.redact": "erase purge secret scrub",
    "record.follow": "graph tree link jump",
    "record.page": "view show graph tree",
    "work.diff": "changes patch compare",
    "work.send-back": "reject return changes",
    "work.rerun": "verify test",
    "task.new": "create add issue ticket bug todo",
    "task.child": "create add subtask step",
    "task.claim": "start begin take grab mine",
    "task.release": "unassign unclaim drop stop",
    "task.hand-off": "assign delegate give transfer owner",
    "task.block": "hold stuck wait",
    "task.check": "checklist done",
    "task.note": "comment remark annotate",
    "task.priority": "urgent important prioritise prioritize rank",
    "task.defer": "snooze postpone later pause",
    "task.label": "tag untag unlabel category",
    "task.relate": "parent reparent move epic unlink",
    "task.depend": "depend depends dependency dependencies deps blocker prerequisite requires after unlink",
    "plan.new": "create add epic milestone roadmap",
    "decision.new": "create add adr decide",
    "memory.new": "create add remember fact",
    "invariant.new": "create add rule constraint",
    "document.new": "create add spec",
    "document.link": "attach detach",
    "agent.tell": "message memo send broadcast notify",
    "agent.window": "jump attach launch spawn tmux terminal",
    "agent.last-lines": "peek tail output log",
    "list.zoom": "maximise maximize fullscreen",
    "board.arrange": "order",
    "app.digest": "summary report stats",
    "app.projects": "switch repository workspace",
    "inbox.clear": "hide ignore",
    "list.mark": "select multiple bulk batch",
    "board.filter": "narrow",
    "app.undo": "revert restore",
    "app.search": "find grep lookup",
    "app.sync": "push pull fetch",
    "app.light-dark": "theme color colour",
    "app.help": "help shortcuts bindings",
    "app.quit": "exit leave",
}
# Whole words come before letters that are scattered through a name, which score far below this.
_BY_WORDS = 10_000


class Actions(SystemCommandsProvider):
    async def search(self, query: str) -> Hits:
        bindings = self.screen.named_actions() if isinstance(self.screen, TabScreen) else ()
        ids = {binding.tooltip: binding.id or "" for binding in bindings}
        typed, matcher = _words(query), self.matcher(query)
        for title, _, run, _ in self.app.get_system_commands(self.screen):
            name = title.partition("  (")[0]
            own, others = _words(name), SYNONYMS.get(ids.get(name, ""), "").split()
            meant = [next((one for one in own + others if one.startswith(word)), "") for word in typed]
            if typed and all(meant):
                # Best is a word that the name starts with, then one of the first synonyms.
                place = sum(min(words.index(one) for words in (own, others) if one in words) for one in meant)
                aside = " ".join(one for one in meant if one not in own)
                shown = Content.assemble(title, (f"  {aside}", "dim")) if aside else matcher.highlight(title)
                yield Hit(_BY_WORDS - place, shown, run, text=title)
            elif (score := matcher.match(title)) > 0:
                yield Hit(min(score, _BY_WORDS / 2), matcher.highlight(title), run, text=title)


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())
