"""Writing small Beads exports, and reading back what became of them."""

import json
from pathlib import Path

from waypost.operations.imports import import_path
from waypost.views import detail, listing


def day(number):
    return f"2020-01-{number:02}T09:00:00Z"


def issue(id, *, updated=1, **fields):
    return {"id": id, "title": f"Title of {id}", "created_at": day(1), "updated_at": day(updated), **fields}


def edge(target, type="blocks", **fields):
    return {"depends_on_id": target, "type": type, "created_at": day(1), **fields}


def memory(key, value):
    return {"_type": "memory", "key": key, "value": value}


def export(*records, name="issues.jsonl"):
    """Write the records in the current directory. A string is a line as it stands."""
    lines = (line if isinstance(line, str) else json.dumps(line, ensure_ascii=False) for line in records)
    path = Path(name).absolute()
    path.parent.mkdir(exist_ok=True)
    path.write_text("".join(line + "\n" for line in lines), encoding="utf-8")
    return path


def bring(session, *records, **options):
    return session.run(import_path, export(*records), **options)


def shown(session, record):
    return session.run(detail.show, record)


def ids(session, name="all"):
    return sorted(record.id for record in session.run(listing.page, name).items)


def remarks(summary):
    return {remark.code: list(remark.examples) for remark in summary.remarks}


def journal(session):
    return sorted(line for (line,) in session._store.sql("SELECT line FROM events"))
