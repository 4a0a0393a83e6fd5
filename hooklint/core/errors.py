"""The limits on input, and the two errors that are not bugs."""

MAX_CONFIG_BYTES = 8 * 2**20
MAX_SCRIPT_BYTES = 2**20
MAX_NESTING = 100
MAX_YAML_NODES = 20_000
MAX_FRONTMATTER_CHARACTERS = 100_000
MAX_MATCHER_CHARACTERS = 4_000
MAX_STEPS = 400_000
MAX_FUNCTION_STEPS = 60_000
MAX_CALL_DEPTH = 40
MAX_ROUNDS = 1_000
MAX_PYTHON_FRAMES = 3_000
MAX_GIT_SECONDS = 60
MAX_HOOK_OUTPUT_BYTES = 32 * 2**20
MAX_PAYLOAD_BYTES = 64 * 2**20
MAX_FEEDBACK_SECONDS = 10
MAX_FOLDERS = 2_000


class UsageError(Exception):
    """The caller asked for something that cannot be done. The message names the cause."""


class LimitError(Exception):
    """Input is past one of the limits above. The message names the limit."""


def require_version(name: str, found: object, known: int) -> None:
    """Of the format of a file that users store."""
    if found != known:
        cure = "upgrade it" if isinstance(found, int) and found > known else f"write `version` as the number {known}"
        raise UsageError(f"{name}: this hooklint reads version {known} only; {cure}")
