"""The quick ways in which a command loads its code give what Python's own would."""

import os
import py_compile
import subprocess
import sys
from importlib import import_module

from waypost import results
from waypost_tui.own_modules import Finder


def test_the_finder_uses_only_bytecode_that_is_fresh(tmp_path):
    def loaded():
        spec = Finder().find_spec("waypost.sample", [str(tmp_path)])
        return spec and spec.loader.get_code(spec.name).co_consts[0]

    (source := tmp_path / "sample.py").write_text("x = 'old'")
    assert loaded() is None
    py_compile.compile(source, invalidation_mode=py_compile.PycInvalidationMode.TIMESTAMP)
    assert loaded() == "old"
    before = source.stat().st_mtime
    for text, moment in (("x = 'new'", before + 1), ("x = 'longer'", before)):
        source.write_text(text)
        os.utime(source, (moment, moment))
        assert loaded() is None


def test_each_result_can_be_imported_from_the_package():
    for subject in results._SUBJECTS:
        module = import_module(f"waypost.results.{subject}")
        own = [one for one in vars(module).values() if getattr(one, "__module__", "") == module.__name__]
        assert [getattr(results, one.__name__) for one in own] == own


def test_everyday_commands_load_no_heavy_library(cli):
    script = """if True:
        import sys
        from waypost_tui.launch import root
        for line in ("create T", "ready", "claim --next --as a", "list", "prime", "remember Fact", "blocked"):
            assert root.run(line.split()) == 0
        heavy = {"click", "textual", "rich", "pydantic", "mcp", "waypost.views.attention"}
        sys.exit(" ".join(heavy & set(sys.modules)) or 0)
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")


def test_what_the_libraries_do_not_need_is_put_off_and_still_works():
    script = """if True:
        import sys
        from waypost_tui import stand_ins
        with stand_ins.in_place():
            import dataclasses, waypost.system.light_peewee, peewee
            assert peewee.calendar.isleap(2024)
        assert peewee.SqliteDatabase(":memory:").execute_sql("SELECT 1").fetchone() == (1,)
        put_off = {"decimal", "hashlib", "inspect", "logging", "socket", "uuid"}
        assert not put_off & set(sys.modules)
        assert dataclasses.make_dataclass("Point", ["x"])(1).__doc__.startswith("Point(x")
        import decimal, logging, uuid
        assert logging.getLogger("peewee").name == "peewee"
        assert peewee.UUIDField().python_value("0" * 32) == uuid.UUID(int=0)
        assert peewee.DecimalField().python_value("1.5") == decimal.Decimal("1.5")
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")


def test_a_long_job_keeps_its_rare_collections_of_garbage(person):
    script = """if True:
        import gc, sys
        from waypost.db.store import Store
        from waypost_tui import main
        usual = gc.get_threshold()
        main._collect_later()
        with Store(sys.argv[1]).in_bulk():
            rare = gc.get_threshold()
            gc.collect(0)
            assert gc.get_threshold() == rare
        gc.collect(0)
        assert gc.get_threshold() == usual
    """
    line = [sys.executable, "-c", script, str(person.folder)]
    done = subprocess.run(line, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (0, "")
