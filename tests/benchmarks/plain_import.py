"""`plain_import.py EXPORT DATABASE`: the least that makes a Beads export searchable, as a baseline.

It keeps every line, the fields that lists need, the links and the comments, and indexes the texts with the
tokenizer that Waypost uses. It checks nothing, keeps no history and writes one durable transaction.
"""

import json
import sqlite3
import sys

SCHEMA = """
    PRAGMA journal_mode = WAL;
    CREATE TABLE issues (id TEXT PRIMARY KEY, title, description, status, priority, line);
    CREATE TABLE links (source, target, type);
    CREATE TABLE comments (issue, author, text);
    CREATE VIRTUAL TABLE search USING fts5(title, body, tokenize = 'porter unicode61');
"""
TEXTS = ("description", "design", "acceptance_criteria", "notes", "close_reason", "value")


def main(export, database):
    db = sqlite3.connect(database)
    db.executescript(SCHEMA)
    with db, open(export, encoding="utf-8") as lines:
        for line in lines:
            one = json.loads(line)
            name = one.get("id") or one["key"]
            columns = [one.get(key) for key in ("title", "description", "status", "priority")]
            db.execute("REPLACE INTO issues VALUES (?, ?, ?, ?, ?, ?)", (name, *columns, line))
            links = [(name, edge["depends_on_id"], edge["type"]) for edge in one.get("dependencies", ())]
            db.executemany("INSERT INTO links VALUES (?, ?, ?)", links)
            comments = [(name, said.get("author"), said["text"]) for said in one.get("comments", ())]
            db.executemany("INSERT INTO comments VALUES (?, ?, ?)", comments)
            body = [*(one[key] for key in TEXTS if key in one), *(text for *_, text in comments)]
            db.execute("INSERT INTO search VALUES (?, ?)", (one.get("title"), "\n".join(body)))
    db.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
