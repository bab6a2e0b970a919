"""Makes up the chores that agents file when little is ready, so that the demo never runs dry."""

from waypost_tui.demo.reviewing import Submit
from waypost_tui.demo.steps import (
    Job,
    Step,
    ask,
    checkpoint,
    close,
    commit,
    crash,
    hand_off,
    note,
    tell,
)

# For a task that the story does not know.
UNSCRIPTED = (
    checkpoint("Read the task", "Make the change and test it"),
    note("This agent is simulated, so it only goes through the motions."),
    checkpoint("Went through the motions", "Close it"),
    close("Closed by a simulated agent. No code was changed."),
)

_PAGES = (
    "cart", "product", "order history", "sign-in", "address book", "returns", "wish list",
    "subscription", "invoice", "reviews", "delivery", "stock report", "coupon",
)  # fmt: skip

# Type, label, title, description, what is done first, and what is left.
_CHORES = (
    ("bug", "speed", "The {} page runs a query per row", "Its time grows with the length of the list.",
     "Found the loop that queries", "Load the rows in one query"),
    ("task", "tests", "Test the {} page signed out", "Only the signed-in path has tests.",
     "Listed the cases without a test", "Add tests for expired sessions"),
    ("bug", "access", "The {} page traps keyboard focus", "Tab never leaves its dialog once that has closed.",
     "Reproduced with the keyboard alone", "Return focus to the button"),
    ("feature", "i18n", "Translate the {} page to German", "Its text is still written into the template.",
     "Moved the text to the catalogue", "Translate the plural forms"),
    ("chore", "ops", "Log slow requests on the {} page", "We hear of slowness from buyers first.",
     "Timed the handler", "Log requests over 500 ms"),
    ("bug", "mobile", "The {} page overflows on phones", "It scrolls sideways below 380 pixels.",
     "Traced it to a fixed-width table", "Stack the columns on narrow screens"),
    ("chore", "cleanup", "Drop old styles from the {} page", "It still loads the old stylesheet.",
     "Found the rules still in use", "Remove the old stylesheet"),
)  # fmt: skip

# The change that each kind of chore makes, with PAGE for the page's name.
_CODE = {
    "speed": "def rows(db, buyer):\n    found = db.PAGE.filter(buyer=buyer)\n"
    '    return found.select_related("product").order_by("-created")',
    "tests": "def check_signed_out(client):\n    client.session.expire()\n"
    '    assert client.get("/PAGE").redirects_to("/sign-in?next=/PAGE")',
    "access": "def close_dialog(dialog):\n    dialog.release_focus()\n    dialog.opener.focus()",
    "i18n": 'def heading(count):\n    return ngettext("%d item", "%d items", count) % count',
    "ops": "def after_request(request, took_ms):\n    if took_ms > 500:\n"
    '        log.warning("PAGE took %d ms: %s", took_ms, request.url)',
    "mobile": 'def layout(width):\n    return "stacked" if width < 380 else "table"',
    "cleanup": 'def stylesheets():\n    return ["base.css", "PAGE.css"]',
}

_QUESTIONS = (
    ("The admin copy of the {} page has the same fault. Fix it too?", "Leave it for now", "Fix both"),
    ("How should the change to the {} page go out?", "With the next deploy", "Behind a flag"),
    ("The {} page is cached for a day. Clear the cache on deploy?", "Let it expire", "Clear it"),
)


def job(number: int) -> Job:
    """Return the chore of this number. Every pairing of the two lists comes up before any repeats."""
    page = _PAGES[number % len(_PAGES)]
    kind, label, title, description, done, left = _CHORES[number % len(_CHORES)]
    interruption: list[Step] = []
    if number % 5 == 3:
        interruption = [hand_off(done, left, unsure="Whether the admin pages share this template")]
    elif number % 12 == 11:
        interruption = [crash, note("Carrying on from the checkpoint after a crash.")]
    elif number % 6 == 2:
        question, *options = _QUESTIONS[number // 6 % len(_QUESTIONS)]
        interruption = [*ask(question.format(page), *options)]
    elif number % 9 == 6:
        interruption = [tell("all", f"I am changing the {page} page. Leave its template to me for now.")]
    module = page.replace(" ", "_").replace("-", "_")
    ending = (
        Submit(f"{done}, and made the change. The suite passes.")
        if number % 4 == 1
        else close("Merged, and the suite passes.")
    )
    return Job(
        f"{label}-{number}",
        title.format(page),
        description,
        type=kind,
        priority=3 if number % 3 else 2,
        labels=[label],
        steps=[
            checkpoint(done, left),
            *interruption,
            commit(left, f"shop/pages/{module}.py", _CODE[label].replace("PAGE", module) + "\n"),
            checkpoint("Made the change", "Run the whole suite"),
            ending,
        ],
    )
