"""What is known of packages that are not part of the project or of Python."""

from __future__ import annotations

import re

from hooklint.core.source import Source
from hooklint.scripts.domain.effects import ProgramRun
from hooklint.scripts.domain.values import wording
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.launch.interpreters import INTERPRETERS, program_name

# To import or call these neither prints on stdout, nor reads stdin, nor exits.
QUIET = frozenset(
    """yaml ruamel toml tomli tomli_w tomlkit json5 jsonschema dotenv requests httpx urllib3 aiohttp certifi anthropic
    openai ollama elevenlabs pyttsx3 psutil filelock portalocker dateutil pytz packaging pathspec platformdirs bashlex
    regex tiktoken numpy pandas bs4 markdown jinja2 git redis psycopg psycopg2 chardet frontmatter""".split()  # noqa: SIM905
)
# All that can be imported once a distribution is installed, with what it depends on.
_PROVIDES = {
    "pyyaml": "yaml _yaml",
    "python-dotenv": "dotenv",
    "toml": "toml",
    "tomli": "tomli",
    "tomlkit": "tomlkit",
    "psutil": "psutil",
    "bashlex": "bashlex",
    "cchooks": "cchooks",
    "pathspec": "pathspec",
    "packaging": "packaging",
    "typing-extensions": "typing_extensions",
    "requests": "requests urllib3 idna certifi charset_normalizer",
    "httpx": "httpx httpcore h11 anyio sniffio idna certifi typing_extensions exceptiongroup",
    "pydantic": "pydantic pydantic_core annotated_types typing_extensions typing_inspection",
    "rich": "rich markdown_it mdurl pygments typing_extensions",
    "jinja2": "jinja2 markupsafe",
}
_HEADER = r"(?m)^# /// script\r?\n((?:#(?: .*)?\r?\n)*?)# ///\r?$"
_MORE_PACKAGES = ("--with", "--active", "-w")


def provided_modules(m: Machine, source: Source) -> set[str] | None:
    """uv gives a script with a header an environment of its own. None if more may be installed than we know of."""
    header = re.search(_HEADER, source.text) if "# /// script" in source.text else None
    if not header or not _is_run_by_uv(m, source):
        return None
    import tomllib  # slow to load

    try:
        required = tomllib.loads(re.sub(r"(?m)^# ?", "", header[1])).get("dependencies", [])
    except tomllib.TOMLDecodeError:
        return None
    modules: set[str] = set()
    for requirement in required if isinstance(required, list) else [""]:
        found = re.fullmatch(r"([\w.-]+)\s*(?:[<>=~!;].*)?", str(requirement))
        name = re.sub(r"[_.]", "-", found[1].lower()) if found else ""
        if name not in _PROVIDES:
            return None
        modules.update(_PROVIDES[name].split())
    return modules


def _is_run_by_uv(m: Machine, source: Source) -> bool:
    """As in `uv run hook.py`. With `uv run python hook.py` the header is not read."""
    runs = [[wording(word) for word in run.words] for run in m.trace.every(ProgramRun)[-2:]]
    if not runs or program_name(runs[-1][0]) in INTERPRETERS:
        return False
    words = runs[0] if m.process.invocation.runner == "uv" else source.first_line.text.removeprefix("#!").split()
    return (
        "uv" in map(program_name, words)
        and "run" in words
        and not any(word.startswith(_MORE_PACKAGES) for word in words)
    )
