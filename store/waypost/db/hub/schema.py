"""A project's schema: its name, its version, its making, and who may use it."""

import re
from pathlib import Path

from waypost.db import prose
from waypost.db.events import BLANK, to_json
from waypost.db.hub import tables
from waypost.db.hub.driver import Database
from waypost.db.hub.errors import HubError
from waypost.db.hub.values import ADMIN, READER, WRITER
from waypost.errors import BadInput, Refused

VERSION = 1
_LOCK_MS = 8000  # or the sessions of clients that have given up would pile up behind a lock
_PREFIX = "waypost_"
_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,49}")
# The access of the role `r` to the schema `n`, or null. The catalogue tells even those who have none.
_ACCESS = f"""CASE
    WHEN NOT has_schema_privilege(r.oid, n.oid, 'USAGE') THEN NULL
    WHEN has_function_privilege(r.oid, setter.oid, 'EXECUTE') THEN '{ADMIN}'
    WHEN has_function_privilege(r.oid, sender.oid, 'EXECUTE') THEN '{WRITER}'
    ELSE '{READER}' END"""
_SCHEMAS_AND_ROLES = """pg_namespace n
    JOIN pg_class c ON c.relnamespace = n.oid AND c.relname = 'project'
    LEFT JOIN pg_proc setter ON setter.pronamespace = n.oid AND setter.proname = 'set_access'
    LEFT JOIN pg_proc sender ON sender.pronamespace = n.oid AND sender.proname = 'send'
    CROSS JOIN pg_roles r"""


def name_of(project: str) -> str:
    """The name of the project's schema, which is also its channel for wake-ups."""
    if not _NAME.fullmatch(project):
        raise BadInput(
            "A project's name has up to 50 letters, digits, dots, dashes and underscores. Choose another."
        )
    return _PREFIX + project


def projects(db: Database) -> dict[str, str | None]:
    """Every project in the database, with the access that this role has to it."""
    found = db.execute_sql(
        f"SELECT n.nspname, {_ACCESS} FROM {_SCHEMAS_AND_ROLES} "
        "WHERE r.rolname = current_user AND starts_with(n.nspname, %s) ORDER BY 1",
        (_PREFIX,),
    )
    return {name.removeprefix(_PREFIX): access for name, access in found}


def members(db: Database, project: str) -> dict[str, str]:
    """The access of the project's owner, and of each role that was given some."""
    found = db.execute_sql(
        f"SELECT r.rolname, {_ACCESS} FROM {_SCHEMAS_AND_ROLES} WHERE n.nspname = %s "
        "AND (r.oid = n.nspowner OR r.oid IN (SELECT grantee FROM aclexplode(n.nspacl))) ORDER BY 1",
        (name_of(project),),
    )
    return dict(found)


def create(db: Database, project: str) -> None:
    """Make the project, whole or not at all."""
    name = name_of(project)
    encoding = db.link.info.parameter_status("server_encoding")
    if encoding != "UTF8":
        raise HubError(f"The database's encoding is {encoding}. Use one that was made with ENCODING 'UTF8'.")
    models = tables.bound(db, name)
    with db.atomic():
        db.execute_sql("SET LOCAL idle_in_transaction_session_timeout = '30s'")
        db.execute_sql("SELECT pg_advisory_xact_lock(hashtext(%s))", (name,))
        if db.execute_sql("SELECT 1 FROM pg_namespace WHERE nspname = %s", (name,)).fetchone():
            raise Refused(f"The hub already has a project {project}. Join it, or choose another name.")
        db.execute_sql(f'CREATE SCHEMA "{name}"')
        db.create_tables(list(vars(models).values()), safe=False)
        models.Project.insert(version=VERSION).execute()
        db.execute_sql(_functions(name))


def _functions(name: str) -> str:
    blanks = {
        "schema": f'"{name}"',
        "channel": f"'{name}'",
        "path": f'SET search_path = "{name}", pg_temp SET lock_timeout = {_LOCK_MS}',
        # A plan made while the journal was small would go on reading all of it.
        "by_index": "SET enable_seqscan = off SET enable_hashjoin = off "
        "SET enable_mergejoin = off SET jit = off",
        "kept": f"ARRAY{sorted(prose.KEPT_WHOLE)}",
        "structure": f"ARRAY{sorted(prose.STRUCTURE)}",
        "deepest": str(prose.DEEPEST),
        "blank": f"'{to_json(BLANK)}'",
    }
    text = Path(__file__).with_name("functions.sql").read_text(encoding="utf-8")
    return re.sub(r"\{(\w+)\}", lambda found: blanks[found[1]], text)
