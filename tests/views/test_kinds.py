import subprocess
import sys
from typing import get_args

from waypost.db.tables import RECORD_TABLES
from waypost.views import kinds


def test_the_registry_has_every_table_and_every_list():
    assert {kind.table.kind for kind in kinds.every()} == set(RECORD_TABLES) - {"link"}
    assert {name for kind in kinds.every() for name in kind.lists} == set(get_args(kinds.ListName)) - {
        "inbox",
        "tending",
    }


def test_listing_tasks_loads_no_knowledge():
    code = "import sys, waypost.operations.queries; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "waypost.views.kinds" in loaded
    assert "waypost.knowledge" not in loaded
