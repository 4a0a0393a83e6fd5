import json
import shutil

import pytest
from jsonschema import Draft202012Validator
from referencing import Registry, Resource

from hooklint.core.bundle import NESTED, Bundle, default_bundle
from hooklint.engine.check import check_target
from hooklint.engine.targets import Setup, Target, Workspace
from hooklint.project.paths import absolute
from tests.projects import GUARD, HOOKS, REPOSITORY, SETTINGS, WEAK_GUARD, group, settings
from tools.compare_types import differences

SCHEMAS = REPOSITORY / "schemas"
BUNDLE = default_bundle()


def test_the_bundle_is_complete():
    assert len(BUNDLE.events) == 35
    assert len(BUNDLE.settings) >= 188
    assert list(BUNDLE.handler_fields) == ["command", "http", "mcp_tool", "prompt", "agent"]
    assert list(BUNDLE.schema("hooks")["properties"]) == list(BUNDLE.events)
    assert all(schema["description"] for schema in BUNDLE.schema("settings")["properties"].values())


@pytest.mark.parametrize("name", BUNDLE.schema_names())
def test_schema_is_standard(name):
    Draft202012Validator.check_schema(BUNDLE.schema(name))


def test_the_files_work_in_another_tool_as_they_are():
    files = {path.name: json.loads(path.read_text()) for path in SCHEMAS.glob("*.schema.json")}
    registry = Registry().with_resources((name, Resource.from_contents(data)) for name, data in files.items())
    validator = Draft202012Validator(files["settings.schema.json"], registry=registry)
    assert validator.is_valid(json.loads(settings("date")))
    assert not validator.is_valid(json.loads(settings({"type": "command", "command": "date", "timeout": 0})))


@pytest.mark.parametrize("event", BUNDLE.events.values(), ids=list(BUNDLE.events))
def test_event_table_agrees_with_the_schemas(event):
    assert not event.matcher or event.matcher["field"] in event.input_schema["properties"]
    for place in event.fields:
        schema = event.output_schema
        for step in place.split("."):
            schema = schema["properties"][step]


def test_an_invented_event_is_covered_with_no_code_change(project, tmp_path):
    folder = shutil.copytree(SCHEMAS, tmp_path / "schemas")

    def edit(name, change):
        data = json.loads((folder / name).read_text())
        change(data)
        (folder / name).write_text(json.dumps(data))

    facts = {
        "description": "A deployment is about to start.",
        "fires": "occasion",
        "matcher": {"domain": "values", "field": "stage", "values": ["staging", "production"]},
        "handlers": ["command"],
        "exit2": "block",
        "action": "the deployment",
        "fields": {f"{NESTED}.additionalContext": "context"},
    }
    nested = {"type": "object", "properties": {"hookEventName": {"const": "PreDeploy"}}, "required": ["hookEventName"]}
    edit("events.json", lambda data: data.update(PreDeploy=facts))
    edit(
        "input.schema.json",
        lambda data: data["$defs"].update(
            PreDeploy={"$ref": "#/$defs/common", "properties": {"stage": {"type": "string"}}}
        ),
    )
    edit(
        "output.schema.json",
        lambda data: data["$defs"].update(PreDeploy={"$ref": "#/$defs/common", "properties": {NESTED: nested}}),
    )
    groups = [
        group("date", matcher="prod"),
        group({"type": "prompt", "prompt": "Safe?"}),
        group("""echo '{"additionalContext": "Mind the gap"}'"""),
        group(f"bash {HOOKS}/weak.sh", f"bash {HOOKS}/misread.sh"),
    ]
    scripts = {
        "weak": WEAK_GUARD.replace(".tool_input.command", ".stage"),
        "misread": GUARD.replace(".tool_input.command", ".Stage"),
    }
    project.write(
        {SETTINGS: json.dumps({"hooks": {"PreDeploy": groups}})}
        | {f".claude/hooks/{name}.sh": text for name, text in scripts.items()}
    )
    assert project.rules() == ["unknown-event"]
    findings = check_target(Workspace(Setup(), bundle=Bundle(str(folder))), Target.at(absolute(project.root))).findings
    expected = {
        "dead-matcher",
        "unsupported-handler",
        "misplaced-output-field",
        "exit-1-does-not-block",
        "unknown-input-field",
    }
    assert {finding.rule for finding in findings} == expected
    assert any("the deployment goes ahead" in finding.message for finding in findings)


def test_rules_name_no_event():
    import ast

    # The model of a library with a class for each event, and our own hook, which answers before the bundle is loaded.
    exempt = ("packages/cchooks.py", "cli/hook.py")
    for path in (REPOSITORY / "hooklint").rglob("*.py"):
        if path.as_posix().endswith(exempt):
            continue
        constants = [
            node.value for node in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(node, ast.Constant)
        ]
        assert not set(BUNDLE.events).intersection(constants), path


def test_comparison_lists_what_a_new_release_changed():
    def handler(kind):
        return {"properties": BUNDLE.handler_fields[kind] | {"type": {"enum": [kind]}}}

    handlers = {"properties": {"hooks": {"items": {"anyOf": list(map(handler, BUNDLE.handler_fields))}}}}
    published = BUNDLE.schema("settings")["properties"] | {"hooks": {"additionalProperties": {"items": handlers}}}
    types = {
        "HookEvent": {"enum": [*BUNDLE.events, "PreDeploy"]},
        "StopHookInput": {"properties": BUNDLE.events["Stop"].input_schema["properties"] | {"mood": {}}},
        "SyncHookJSONOutput": BUNDLE.schema("output/common"),
        "AsyncHookJSONOutput": {"properties": {}},
        "BUILTIN_TOOL_NAMES": {"items": {"enum": [*BUNDLE.tools.keys() - {"LSP"}, "Deploy"]}},
        "Settings": {"properties": published | {"model": {"type": "object"}}},
    } | {
        f"{name}HookSpecificOutput": each.output_schema["properties"][NESTED] or {}
        for name, each in BUNDLE.events.items()
    }
    assert differences(BUNDLE, types) == [
        "+ event PreDeploy",
        "+ input Stop.mood",
        "+ tool Deploy",
        "- tool LSP",
        "~ setting model is now object",
    ]
