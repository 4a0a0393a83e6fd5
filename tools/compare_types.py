"""Lists the events, fields, tools and settings in which the bundle differs from the published types.

Needs npm and Node. The packages go into a temporary folder. Exits 1 if anything differs.
"""

from __future__ import annotations

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

from hooklint.core.bundle import NESTED, Bundle, Json, default_bundle

# Where the client is known to take more than its types say.
_DELIBERATE = ("setting permissions.defaultMode value manual", "handler mcp_tool.onFailure value")


def published_types(version: str) -> Json:
    with tempfile.TemporaryDirectory() as folder:
        packages = [f"@anthropic-ai/claude-agent-sdk@{version}", "typescript@5"]
        options = ["--prefix", folder, "--omit=optional", "--ignore-scripts", "--silent"]
        subprocess.run([shutil.which("npm") or "npm", "install", *options, *packages], check=True)
        reader = Path(__file__).with_name("published_types.cjs")
        types: Json = json.loads(subprocess.run(["node", reader, folder], check=True, stdout=subprocess.PIPE).stdout)
        return types


def _names(label: str, ours: Iterable[object], theirs: Iterable[object]) -> Iterator[str]:
    own, published = set(map(str, ours)), set(map(str, theirs))
    yield from (f"+ {label}{name}" for name in sorted(published - own))
    yield from (f"- {label}{name}" for name in sorted(own - published))


def _shapes(label: str, ours: Json, theirs: Json) -> Iterator[str]:
    """Compares as deep as the bundle goes."""
    if "enum" in ours and "enum" in theirs:
        yield from _names(f"{label} value ", ours["enum"], theirs["enum"])
    elif isinstance(ours.get("type"), str) and theirs.get("type") not in (
        None,
        ours["type"],
        ours["type"].replace("integer", "number"),
    ):
        yield f"~ {label} is now {theirs['type']}"
    if "properties" in ours and "properties" in theirs:
        joined = label if label.endswith(" ") else f"{label}."
        yield from _names(joined, ours["properties"], theirs["properties"])
        for name in sorted(ours["properties"].keys() & theirs["properties"].keys() - {"hooks", NESTED}):
            yield from _shapes(joined + name, ours["properties"][name], theirs["properties"][name])


def differences(bundle: Bundle, types: Json) -> list[str]:
    """`+` marks what only the types have, `-` what only the bundle has, and `~` a changed type."""
    found = [*_names("event ", bundle.events, types["HookEvent"]["enum"])]
    for name, event in bundle.events.items():
        found += _shapes(f"input {name}", event.input_schema, types.get(f"{name}HookInput", {}))
        nested = event.output_schema["properties"][NESTED] or {"properties": {}}
        found += _shapes(f"output {name}", nested, types.get(f"{name}HookSpecificOutput", {"properties": {}}))
    replies = {NESTED: {}} | types["SyncHookJSONOutput"]["properties"] | types["AsyncHookJSONOutput"]["properties"]
    found += _names("output ", [NESTED, *bundle.schema("output/common")["properties"]], replies)
    typed = [name for name, facts in bundle.tools.items() if f"{facts.get('typeName', name)}Input" in types]
    found += _names("tool ", bundle.tools, [*types["BUILTIN_TOOL_NAMES"]["items"]["enum"], *typed])
    for name, facts in bundle.tools.items():
        for side, suffix in (("input", "Input"), ("response", "Output")):
            found += _shapes(
                f"tool {name} {side}", facts.get(side, {}), types.get(facts.get("typeName", name) + suffix, {})
            )
    found += _shapes("setting ", bundle.schema("settings"), types["Settings"])
    groups = types["Settings"]["properties"]["hooks"]["additionalProperties"]["items"]
    handlers = {each["properties"]["type"]["enum"][0]: each for each in groups["properties"]["hooks"]["items"]["anyOf"]}
    found += _names("handler ", bundle.handler_fields, handlers)
    for kind, fields in bundle.handler_fields.items():
        found += _shapes(f"handler {kind}", {"properties": fields | {"type": {}}}, handlers.get(kind, {}))
    return [line for line in found if not line[2:].startswith(_DELIBERATE)]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sdk-version", default="latest")
    published = published_types(parser.parse_args().sdk_version)
    bundle = default_bundle()
    found = differences(bundle, published["types"])
    print(
        *found,
        f"{len(found)} differences between the bundle ({bundle.version}) and the types ({published['version']})",
        sep="\n",
    )
    return int(bool(found))


if __name__ == "__main__":
    sys.exit(main())
