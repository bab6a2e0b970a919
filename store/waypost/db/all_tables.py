"""The lists of the tables. Only making, checking and mending a store need them all loaded."""

from waypost.db import caches, local, lookups, remote_agents, tables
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
    local.NewsRow,
    local.DeliveryRow,
    local.MentionRow,
    local.KnownRow,
    local.StaleRow,
    caches.FindingRow,
    caches.CommitRow,
    caches.LandingRow,
    caches.GitAnswerRow,
    local.ViewedRow,
    local.DraftRow,
    local.LocalValueRow,
)
