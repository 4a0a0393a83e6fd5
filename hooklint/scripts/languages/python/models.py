"""Loads our models of the library when they are first needed, since most hooks use few."""

from __future__ import annotations

from functools import cache
from importlib import import_module

# Our module that models each of the library's.
_MODELS = {
    "stdlib.serialising": "json orjson",
    "stdlib.system": "sys platform select signal shutil",
    "stdlib.system stdlib.file_system stdlib.children": "os",
    "stdlib.file_system": "pathlib posixpath glob shutil tempfile",
    "stdlib.children": "subprocess",
    "stdlib.regexes": "re fnmatch",
    "stdlib.logs": "logging traceback warnings",
    "stdlib.options": "argparse",
    "stdlib.records": "dataclasses enum typing typing_extensions collections types",
    "stdlib.functional": "functools contextlib itertools collections copy operator asyncio typing unittest",
    "stdlib.pure": "shlex textwrap string math base64 urllib html unicodedata time datetime random uuid hashlib dotenv",
    "stdlib.loading": "importlib runpy site types",
    "stdlib.serialising packages.cchooks": "cchooks",
    "stdlib.serialising stdlib.records packages.pydantic": "pydantic",
}


@cache
def load_models(top: str) -> None:
    for ours, theirs in _MODELS.items():
        for name in ours.split() if top in theirs.split() else ():
            import_module(f"{__package__}.{name}")
