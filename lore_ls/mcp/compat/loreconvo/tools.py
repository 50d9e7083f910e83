"""The table of LoreConvo's tools."""

from dataclasses import replace
from typing import get_args

from lore_ls.exchange.loreconvo_format import ITEM_LISTS
from lore_ls.mcp.arguments import Argument
from lore_ls.mcp.compat.loreconvo import files, items, projects, sessions
from lore_ls.mcp.tools import define_tool, verbatim
from lore_ls.sessions.projects import TagStyle
from lore_ls.sessions.records import LinkType


def _required(name: str, description: str = "") -> Argument:
    return Argument(name, description, is_required=True)


def _count(name: str, default: int) -> Argument:
    return Argument(name, f"Default {default}", "integer")


def _lists(*names: str) -> list[Argument]:
    return [Argument(name, type="array") for name in names]


def _flag(name: str, description: str = "") -> Argument:
    return Argument(name, description, "boolean")


_SESSION = _required("session_id", "An id, or its start")
_ANY_PROJECT = Argument("project", "Default: every project")
_PROJECT = _required("project", "A name, or . for the current one")
_SURFACE = Argument("surface")
_PERSONA = Argument("persona", "Also matches its children, such as ops:database for ops")
_EXTERNAL = _flag("include_external", "Also sessions saved as another tool's")
_SEMANTIC = _flag("semantic", "Accepted; the settings decide how search works")
_OUTPUT = Argument("output_path", "A new file in the repository. Without it, a small export comes in the reply")
_DAYS = Argument("days_back", type="integer")
_AGENT = _required("agent_name", "2 to 64 of a-z, 0-9 and -")
# Its range is checked later, because a wrong one is a status here and not a refusal.
_PER_TOPIC = Argument("max_results_per_topic", "1 to 10", "integer", minimum=None)
_MARK = (_SESSION, Argument("source", "Accepted"), Argument("reason", "Added to the session's reasoning notes"))
_ITEM = _required("item_id")
_ITEM_TEXT = (verbatim("body"), *_lists("tags"), Argument("metadata", type="object"))

_TOOLS = (
    define_tool(
        sessions.save_session,
        "adds",
        "Save what a session did, decided and left open.",
        _required("title"),
        _required("surface", "Where it took place, such as code or chat"),
        _required("summary"),
        *_lists("decisions", "artifacts", "open_questions", "tags", "skills_used"),
        Argument("project", "Default: the current one"),
        Argument("start_date", "ISO 8601"),
        Argument("end_date", "ISO 8601"),
        Argument("session_id", "Saving under an id again changes that session"),
        _flag("external_tool_session", "Leave it out of searches and briefings"),
        verbatim("reasoning_notes"),
        _flag("summarize", "Accepted; the summary is stored as given"),
    ),
    define_tool(
        sessions.get_recent_sessions,
        "reads",
        "List the latest sessions.",
        *(_count("limit", 10), _count("days_back", 30), _ANY_PROJECT, Argument("skill")),
    ),
    define_tool(sessions.get_session, "reads", "Get one whole session, with its links.", _SESSION),
    define_tool(
        sessions.search_sessions,
        "reads",
        "Find sessions by words or a question, best first.",
        *(_required("query"), _PERSONA, *_lists("tags", "skills"), _ANY_PROJECT, _count("limit", 10)),
        *(_EXTERNAL, _SEMANTIC, _flag("include_expired"), Argument("after", "A date"), Argument("before", "A date")),
    ),
    define_tool(
        sessions.get_context_for,
        "reads",
        "Get what was decided and left open on a topic, in any project. Superseded sessions are left out.",
        *(_required("topic"), _count("max_results", 5), _EXTERNAL, _SEMANTIC),
    ),
    define_tool(
        sessions.tag_session,
        "adds",
        "Mark a session as relevant to a persona.",
        *(_SESSION, _required("persona_name", "Such as ops, or its child ops:database"), Argument("relevance_note")),
    ),
    define_tool(
        sessions.link_sessions,
        "adds",
        "Record that one session continues, is related to or supersedes another, or link it to a Lore note.",
        _required("from_id", "The later session"),
        _required("to_id", "The earlier session, or a note"),
        Argument("link_type", "Default continues", choices=get_args(LinkType)),
    ),
    define_tool(
        sessions.get_related_sessions,
        "reads",
        "Find the sessions on the same subject as one, by links and by the rare words and files that they share.",
        *(_SESSION, _count("limit", 10), _count("min_shared_terms", 3)),
    ),
    define_tool(
        sessions.get_skill_history,
        "reads",
        "List the sessions that used a skill.",
        *(_required("skill_name"), _count("days_back", 90)),
    ),
    define_tool(
        sessions.vault_suggest,
        "reads",
        "Suggest what to pick up: open questions, recent decisions, and a project's unused skills.",
        *(_ANY_PROJECT, _PERSONA, _count("days_back", 14), _count("limit", 5)),
    ),
    define_tool(
        sessions.inspect_sessions,
        "reads",
        "Browse what is stored, expired and external sessions too.",
        *(Argument("session_id"), verbatim("search"), Argument("tag", "Or part of one"), _SURFACE),
        *(Argument("since", "A date"), _count("limit", 20), _flag("show_stats")),
    ),
    define_tool(
        sessions.set_session_expiry,
        "changes",
        "Hide a session from a date on. It is not deleted.",
        *(_SESSION, Argument("expires_at", "ISO 8601; null takes the date off")),
    ),
    define_tool(
        sessions.pin_session,
        "changes",
        "Keep a session from expiring.",
        _SESSION,
        _flag("keep_forever", "Default true"),
    ),
    define_tool(sessions.tag_as_anti_pattern, "adds", "Mark a session as an approach that failed.", *_MARK),
    define_tool(sessions.untag_anti_pattern, "changes", "Take that mark off a session.", *_MARK),
    define_tool(
        sessions.get_anti_patterns,
        "reads",
        "List the sessions marked as approaches that failed.",
        *(verbatim("topic"), _count("limit", 10), _ANY_PROJECT),
    ),
    define_tool(
        items.save_memory_item,
        "adds",
        "Save one decision, open question or artifact.",
        *(Argument("item_type", is_required=True, choices=tuple(ITEM_LISTS)), _required("title"), *_ITEM_TEXT),
        *(Argument("session_id", "Where it came up"), Argument("project", "Default: the current one")),
        *(Argument("external_id", "An item with the same one is not saved again"), Argument("artifact_type")),
    ),
    define_tool(
        items.query_memory_items,
        "reads",
        "List saved decisions, open questions and artifacts.",
        *(Argument("item_type", choices=tuple(ITEM_LISTS)), _ANY_PROJECT, Argument("status")),
        *(Argument("artifact_type"), Argument("days", type="integer"), _count("limit", 50)),
    ),
    define_tool(
        items.transition_memory_item,
        "changes",
        "Close an item, so that it leaves briefings and searches.",
        *(_ITEM, Argument("transition", is_required=True, choices=tuple(items.TRANSITIONS))),
        *(Argument("reason"), Argument("closing_session_id")),
    ),
    define_tool(
        items.update_memory_item,
        "adds",
        "Change the given fields of an item.",
        *(_ITEM, verbatim("title"), *_ITEM_TEXT, Argument("new_project"), _flag("allow_project_change")),
    ),
    define_tool(
        projects.create_project,
        "adds",
        "Create a project, or change the fields given.",
        *(_required("name"), verbatim("description"), *_lists("expected_skills"), verbatim("default_persona")),
        verbatim("instructions", "Open each of its briefings"),
        Argument("session_id", "Accepted"),
    ),
    define_tool(
        projects.get_project, "reads", "Get a project, its latest sessions and its skills.", _required("project_name")
    ),
    define_tool(projects.list_projects, "reads", "List the projects."),
    define_tool(
        projects.loreconvo_onboard,
        "adds",
        "Register projects and agents, and get tags to use with them.",
        *(Argument("name"), *_lists("projects", "agents"), Argument("tag_style", choices=get_args(TagStyle))),
    ),
    define_tool(
        projects.consolidate_memories,
        "adds",
        "Gather a project's standing decisions and open questions into its digest, and log that.",
        *(_PROJECT, _SURFACE, _count("max_sessions", 50), Argument("mode", "Accepted; no model is used")),
        Argument("dedup", "Accepted; repeats always appear once"),
    ),
    define_tool(
        projects.get_memory_digest,
        "adds",
        "Get a project's digest.",
        *(_PROJECT, _SURFACE, _flag("disable", "true takes it out of the briefing, false puts it back")),
        _count("max_tokens", 2000),
    ),
    define_tool(projects.get_dream_log, "reads", "Get the digests' log.", _ANY_PROJECT, _SURFACE, _count("limit", 10)),
    define_tool(
        projects.configure_agent_context,
        "changes",
        "Store the topics that a named agent is briefed on.",
        *(_AGENT, _PROJECT, Argument("topics", "At most 10", "array", is_required=True), _PER_TOPIC),
        *(_flag("enabled", "Default true"), _flag("retire")),
    ),
    define_tool(
        projects.inject_agent_context,
        "reads",
        "Get the past sessions on an agent's topics. The status is ok, partial, warning or error.",
        *(_AGENT, _PROJECT, Argument("topics", "In place of the stored ones", "array"), _PER_TOPIC, _SEMANTIC),
    ),
    define_tool(sessions.get_stats, "reads", "Count the stored sessions by project, surface, agent, tag and skill."),
    define_tool(files.get_server_info, "reads", "Get this server's version and database."),
    define_tool(files.rebuild_index, "adds", "Read the project's MEMORY.md and rebuild the search index of sessions."),
    define_tool(
        files.export_sessions,
        "adds",
        "Export sessions in LoreConvo's format.",
        *(_OUTPUT, _ANY_PROJECT, *_lists("tags"), _DAYS, _count("limit", 1000)),
        Argument("format", "Default json", choices=("json", "jsonl")),
    ),
    define_tool(
        files.export_for_anthropic,
        "adds",
        "Export sessions as Markdown memories, each with a path and content, for a hosted agent's memory store.",
        *(_OUTPUT, _ANY_PROJECT, *_lists("session_ids"), _DAYS),
    ),
    define_tool(
        files.import_sessions,
        "changes",
        "Import a LoreConvo export.",
        _required("file_path", "A file in the repository"),
        *(Argument("on_conflict", "Default skip", choices=("skip", "replace")), _flag("dry_run")),
    ),
)

LORECONVO = tuple(replace(tool, needs_repository=False) for tool in _TOOLS)
