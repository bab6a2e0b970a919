"""Outside db/, queries are Peewee queries."""

import ast
import re
from pathlib import Path

import pytest

_TOP = Path(__file__).parents[2]
_SQL_TEXT = re.compile(
    r"\b(SELECT |INSERT (OR \w+ )?INTO|REPLACE INTO|DELETE FROM|UPDATE \w+ SET|PRAGMA \w|ORDER BY)",
    re.DOTALL,
)


def sql_lines(source):
    return sorted({node.lineno for node in ast.walk(ast.parse(source)) if is_sql(node)})


def is_sql(node):
    match node:
        case ast.Constant(value=str(text)):
            return bool(_SQL_TEXT.search(text))
        case ast.Call(func=ast.Name(id="SQL") | ast.Attribute(attr="SQL" | "sql" | "execute_sql" | "raw")):
            return ast.unparse(node.func) != "git.raw"
        case ast.Call(func=ast.Attribute(attr="select", value=owner), args=[_, _, *_]):
            return ast.unparse(owner).endswith("store")
    return False


@pytest.mark.parametrize(
    "source",
    ['q = f"SELECT {x} FROM tasks"', "store.sql(q)", 'q.where(SQL("held"))', "call.store.select(TaskRow, c)"],
)
def test_each_way_to_write_sql_is_noticed(source):
    assert sql_lines(source) == [1]


def test_no_sql_lies_outside_db():
    files = [path for folder in ("store", "tui") for path in (_TOP / folder).rglob("*.py")]
    outside = [path for path in files if _TOP / "store/waypost/db" not in path.parents]
    outside.remove(_TOP / "tui/waypost_tui/demo/submitted_code.py")  # the demo shop's own source, as text
    assert len(outside) > 100
    found = [f"{path.relative_to(_TOP)}:{line}" for path in outside for line in sql_lines(path.read_text())]
    assert found == []
