"""The names by which a project is known, and the projects that lie around a path."""

from __future__ import annotations

from hooklint.project.files import Files
from hooklint.project.paths import ancestors, is_within, user_folder

CLAUDE = ".claude"
MANIFEST_FOLDER = ".claude-plugin"
MANIFEST = f"{MANIFEST_FOLDER}/plugin.json"
MARKETPLACE = f"{MANIFEST_FOLDER}/marketplace.json"
PLUGIN_HOOKS = "hooks/hooks.json"
MANAGED = "managed-settings.json"
DROP_INS = "managed-settings.d"

# These are not searched for projects.
DEPENDENCIES = frozenset(
    ["node_modules", ".git", ".venv", "venv", "site-packages", "__pycache__", ".tox", "vendor", "third_party"]
)
CLIENTS_COPIES = (f"/{CLAUDE}/worktrees/", f"/{CLAUDE}/plugins/cache/", f"/{CLAUDE}/plugins/marketplaces/")


def find_top(path: str, files: Files) -> str | None:
    return next((folder for folder in ancestors(path) if files.exists(folder + "/.git")), None)


def up_to_top(path: str, files: Files) -> list[str]:
    """The path and the folders above it, as far as the top of its repository."""
    folders, top = ancestors(path), find_top(path, files)
    return folders[: folders.index(top) + 1] if top else folders


def has_claude_folder(root: str, files: Files) -> bool:
    return files.is_present(f"{root}/{CLAUDE}")


def is_root(folder: str, files: Files) -> bool:
    marks = (f"{folder}/{MANIFEST_FOLDER}", f"{folder}/{PLUGIN_HOOKS}")
    return has_claude_folder(folder, files) or any(map(files.exists, marks))


def roots_around(path: str, files: Files) -> list[str]:
    """Up to the top of the repository. The home folder counts only for paths inside its .claude folder."""
    own = user_folder()
    folders = (each for each in up_to_top(path, files)[1:] if f"{each}/{CLAUDE}" != own or is_within(path, own))
    return [folder for folder in folders if is_root(folder, files)]
