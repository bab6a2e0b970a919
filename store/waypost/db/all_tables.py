"""The lists of the tables. Only making, checking and mending a store need them all loaded."""

from waypost.db import caches, local, local_rest, lookups, remote_agents, tables
from waypost.db.record_row import Table

DERIVED_TABLES: tuple[type[Table], ...] = (
    *tables.RECORD_TABLES.values(),
    lookups.ConflictRow,
    lookups.AnchorRow,
    lookups.FoldRow,
    lookups.ThreadRow,
    lookups.TaskCommitRow,
)


LOCAL_TABLES: tuple[type[Table], ...] = (
    local.EventRow,
    local.AgentRow,
    local.LeaseRow,
    remote_agents.RemoteAgentRow,
    local.HostSessionRow,
    local_rest.NewsRow,
    local_rest.DeliveryRow,
    local_rest.MentionRow,
    local_rest.KnownRow,
    local.StaleRow,
    caches.FindingRow,
    caches.CommitRow,
    caches.LandingRow,
    caches.GitAnswerRow,
    local_rest.ViewedRow,
    local_rest.DraftRow,
    local_rest.LocalValueRow,
)
