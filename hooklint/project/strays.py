"""Files in which people put hooks although the client never looks there."""

from __future__ import annotations

import re
from collections.abc import Iterator

from hooklint.project.landmarks import CLAUDE, MANIFEST_FOLDER, PLUGIN_HOOKS
from hooklint.project.root import Root

_NEVER = "the client never reads this file"
_IN_CLAUDE = (
    "hooks.json", "hooks/hooks.json", "hooks/settings.json", "config.json", "claude.json", "setting.json",
    "settings.jsonc", "local.settings.json", "settings-local.json", "settings_local.json", "managed-settings.json",
)  # fmt: skip
_IN_PLUGIN = ("hooks.json", f"{MANIFEST_FOLDER}/hooks.json", f"{MANIFEST_FOLDER}/{PLUGIN_HOOKS}", "settings.json")


def stray_files(project: Root) -> Iterator[tuple[str, str]]:
    """Each path with the reason why hooks in it would not run."""
    files, folder, root = project.files, project.folder, project.root
    if project.is_plugin:
        is_projects_folder = root.endswith(f"/{CLAUDE}")  # whose strays the project reports
        if not files.exists(f"{root}/{PLUGIN_HOOKS}") and "hooks" not in project.manifest and not is_projects_folder:
            names = [*_IN_PLUGIN, *(f"hooks/{name}" for name in files.names(f"{root}/hooks") if name.endswith(".json"))]
            for path in (f"{root}/{name}" for name in sorted(names) if not _is_for_others(name)):
                yield path, f"{_NEVER} unless the manifest names it"
        return
    candidates = [f"{folder}/{name}" for name in _IN_CLAUDE]
    candidates += (f"{folder}/settings.d/{name}" for name in sorted(files.names(f"{folder}/settings.d")))
    for name in sorted(files.names(f"{folder}/skills")):
        skill = f"{folder}/skills/{name}"
        if name.endswith(".md"):
            candidates.append(skill)
        elif MANIFEST_FOLDER not in (inside := files.names(skill)):
            candidates += [f"{skill}/{PLUGIN_HOOKS}"] * ("hooks" in inside)
            candidates += (f"{skill}/{each}" for each in inside if each.lower() == "skill.md" and each != "SKILL.md")
    if project.scope == "project":
        candidates += (f"{root}/{name}" for name in (".claude.json", ".mcp.json", "CLAUDE.md"))
        if not files.exists(f"{root}/{MANIFEST_FOLDER}"):
            at_root = (f"{root}/{name}" for name in ("settings.json", PLUGIN_HOOKS))
            candidates += (path for path in at_root if _means_this_project(project, path))
    present = (path for path in candidates if files.is_file(path) and not _is_for_others(path.rpartition("/")[2]))
    yield from ((path, _NEVER) for path in present if not _is_installed_elsewhere(project, path))


def _is_for_others(name: str) -> bool:
    return bool(re.search(r"(?i)cursor|codex|gemini|copilot|example|sample|template", name))


def _means_this_project(project: Root, path: str) -> bool:
    """At the root these names also serve dotfiles and plugins."""
    text = str(project.read_data(path).get("hooks"))
    is_outer_projects = project.root.endswith(f"/{CLAUDE}")  # which a hook has littered with a .claude of its own
    return not is_outer_projects and "CLAUDE_PROJECT_DIR" in text and "CLAUDE_PLUGIN_ROOT" not in text


def _is_installed_elsewhere(project: Root, path: str) -> bool:
    """Whether the file is a plugin's, or only a copy of hooks that the settings do declare."""
    if not path.endswith(".json"):
        return False
    if path.endswith(PLUGIN_HOOKS) and project.files.exists(path.removesuffix(PLUGIN_HOOKS) + MANIFEST_FOLDER):
        return True
    if path in project.named_hooks_files():
        return True
    hooks = project.read_data(path).get("hooks")
    if "CLAUDE_PLUGIN_ROOT" in str(hooks) and project.files.exists(f"{project.root}/{MANIFEST_FOLDER}"):
        return True
    scripts = set(re.findall(r"(?<![\w-])[\w-]++\.(?:sh|py|[cm]?[jt]s)\b", str(hooks)))
    files = (project.read_data(f"{project.folder}/{name}") for name in ("settings.json", "settings.local.json"))
    declared = [data.get("hooks") for data in files]
    return hooks in filter(None, declared) or (bool(scripts) and all(script in str(declared) for script in scripts))
