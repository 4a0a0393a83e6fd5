"""The commands and their flags."""

from __future__ import annotations

import json
from typing import Annotated, Any, Literal

import typer
from typer import Argument, Option

from hooklint import __version__
from hooklint.cli.check import Request, run_check
from hooklint.cli.console import emit
from hooklint.core.bundle import default_bundle
from hooklint.core.errors import UsageError
from hooklint.core.text import code, suggestion
from hooklint.engine.targets import Setup
from hooklint.report import glossary, machine, reference, text
from hooklint.rules import RULES

app = typer.Typer(
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)

Plain = Annotated[Literal["text", "json"], Option("--format", help="The output format.")]
User = Annotated[bool, Option("--user", help="Also use your own settings, in ~/.claude or CLAUDE_CONFIG_DIR.")]
Plugins = Annotated[list[str] | None, Option("--plugin-dir", metavar="DIR", help="Also use this plugin's hooks.")]
Managed = Annotated[
    str | None, Option("--managed", metavar="PATH", help="Also use managed settings: their file, or its folder.")
]
NoCache = Annotated[bool, Option("--no-cache", help="Neither read nor write the cache.")]
Root = Annotated[str, Option("--project", metavar="DIR", help="A folder in the project.")]
Tool = Annotated[str | None, Option("--tool", metavar="NAME", help="The tool that is called.")]
ToolInput = Annotated[str | None, Option("--input", metavar="JSON", help="The tool's input.")]
Fields = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Another input field; KEY may have dots.")
]


Active = Annotated[
    list[str] | None, Option("--active", metavar="NAME", help="A skill, command or agent that is in use.")
]


def _names(help: str, metavar: str = "RULES") -> Any:
    return Option(metavar=metavar, help=help, show_default=False)


@app.callback(invoke_without_command=True)
def hooklint(version: Annotated[bool, Option("--version", help="Print the version.")] = False) -> None:
    """Find faults in Claude Code's settings, hooks and hook scripts. Without a command, `check` is meant."""
    if version:
        emit([f"hooklint {__version__} (for Claude Code {default_bundle().version})"])
        raise typer.Exit


@app.command()
def check(
    context: typer.Context,
    paths: Annotated[
        list[str] | None, Argument(metavar="[PATH]...", help="Folders, configuration files or scripts.")
    ] = None,
    format: Annotated[
        Literal["text", "concise", "json", "github", "sarif", "gitlab"], Option(help="The output format.")
    ] = "text",
    output_file: Annotated[str | None, _names("Write the findings here.", "FILE")] = None,
    fix: Annotated[bool, Option("--fix", help="Apply the safe fixes.")] = False,
    unsafe_fixes: Annotated[
        bool, Option("--unsafe-fixes", help="With --fix or --diff: also wake dormant hooks.")
    ] = False,
    diff: Annotated[bool, Option("--diff", help="Show the fixes, and write nothing.")] = False,
    select: Annotated[list[str] | None, _names("Run only these rules.")] = None,
    extend_select: Annotated[list[str] | None, _names("Also run these rules.")] = None,
    ignore: Annotated[list[str] | None, _names("Do not run these rules.")] = None,
    exclude: Annotated[list[str] | None, _names("Leave out these paths.", "PATTERN")] = None,
    fail_on: Annotated[str | None, _names("error, warning (the default), note or never.", "LEVEL")] = None,
    fail_on_unchecked: Annotated[
        bool, Option("--fail-on-unchecked", help="Also exit 1 if anything was passed over or not analysed in full.")
    ] = False,
    client_version: Annotated[str | None, _names("The oldest client that the hooks must work in.", "VERSION")] = None,
    platforms: Annotated[list[str] | None, _names("Where the hooks must work: linux, macos, windows.", "NAMES")] = None,
    extra_events: Annotated[list[str] | None, _names("Events that are newer than the bundle.", "NAMES")] = None,
    extra_tools: Annotated[list[str] | None, _names("Tools that are newer than the bundle.", "NAMES")] = None,
    config: Annotated[str | None, _names("Use this options file.", "FILE")] = None,
    baseline: Annotated[str | None, _names("Use this baseline.", "FILE")] = None,
    write_baseline: Annotated[bool, Option("--write-baseline", help="Accept today's findings.")] = False,
    no_baseline: Annotated[bool, Option("--no-baseline", help="Show accepted findings too.")] = False,
    user: User = False,
    stdin_filename: Annotated[str | None, _names("Check standard input as this file.", "PATH")] = None,
    verbose: Annotated[bool, Option("--verbose", "-v", help="List what is unchecked or stale.")] = False,
    statistics: Annotated[bool, Option("--statistics", help="Count the findings of each rule instead.")] = False,
    no_cache: NoCache = False,
) -> None:
    """Check settings, hooks and their scripts. Executes nothing from the project."""
    if unsafe_fixes and not (fix or diff):
        raise UsageError("--unsafe-fixes needs --fix or --diff")
    lists = {
        "select": select,
        "extend-select": extend_select,
        "ignore": ignore,
        "platforms": platforms,
        "extra-events": extra_events,
        "extra-tools": extra_tools,
    }
    flags: dict[str, Any] = {
        key: [name.strip() for each in given for name in each.split(",")] for key, given in lists.items() if given
    }
    singles = {
        "exclude": exclude,
        "fail-on": fail_on,
        "fail-on-unchecked": fail_on_unchecked,
        "client-version": client_version,
        "baseline": baseline,
    }
    setup = Setup(flags | {key: value for key, value in singles.items() if value}, config, not no_baseline)
    request = Request(
        paths or (),
        format,
        setup,
        user,
        output_file,
        stdin_filename,
        fix,
        unsafe_fixes,
        diff,
        write_baseline,
        verbose,
        statistics,
    )
    raise typer.Exit(run_check(request, context.obj))


@app.command()
def hook(no_cache: NoCache = False) -> None:
    """As a PostToolUse hook, tell the model of the faults that its edit has brought. Executes nothing."""
    from hooklint.cli.hook import run_hook

    raise typer.Exit(run_hook(["--no-cache"] * no_cache))


@app.command()
def rules(format: Plain = "text") -> None:
    """List the rules."""
    rows = [[rule.name, reference.level_of(rule), rule.summary] for rule in RULES.values()]
    emit(
        text.table(rows)
        if format == "text"
        else [machine.dump([dict(zip(("name", "level", "summary"), row, strict=True)) for row in rows])]
    )


@app.command()
def explain(name: Annotated[str, Argument(help="Such as dead-matcher, Stop or permissions.deny.")]) -> None:
    """Explain a rule, an event or a setting."""
    emit([glossary.explain(name, default_bundle())])


@app.command()
def schema(name: Annotated[str | None, Argument(help="Without a name, list them.")] = None) -> None:
    """Print a self-contained JSON Schema, such as `settings` or `input/Stop`, or a table such as `events`."""
    bundle, tables = default_bundle(), ("events", "tools", "permissions", "environment")
    names = [*tables, *bundle.schema_names()]
    if name is None:
        emit(names)
    elif name not in names:
        raise UsageError(f"unknown schema {code(name)}{suggestion(name, names)}")
    else:
        dialect = {"$schema": bundle.file("settings.schema.json")["$schema"]}
        emit([json.dumps(bundle.file(f"{name}.json") if name in tables else dialect | bundle.schema(name), indent=2)])


@app.command()
def server(stdio: Annotated[bool, Option("--stdio", hidden=True)] = True) -> None:
    """Run the language server on standard input and output. Executes nothing from the project."""
    from hooklint.lsp.server import serve

    serve()


@app.command("list")
def list_hooks(
    event: Annotated[
        str | None, Argument(help="Say which of this event's hooks fire, and why the others do not.")
    ] = None,
    tool: Tool = None,
    input: ToolInput = None,
    fields: Fields = None,
    active: Active = None,
    project: Root = ".",
    user: User = False,
    plugins: Plugins = None,
    managed: Managed = None,
    format: Plain = "text",
) -> None:
    """Show every hook, what it can do and what it costs in tokens. Executes nothing."""
    from hooklint.cli.session.listing import show_list
    from hooklint.dryrun.payload import Call
    from hooklint.dryrun.session import Session

    show_list(
        Session(project, user, plugins or [], managed),
        Call.from_flags(event, tool, input, fields or [], active or []),
        format,
    )


@app.command()
def decide(
    tool: Annotated[str, Argument(help="Such as Bash or Read.")],
    argument: Annotated[str | None, Argument(help="Its command, path, URL or name.")] = None,
    input: ToolInput = None,
    mode: Annotated[str | None, _names("The permission mode, in place of the settings' own.", "MODE")] = None,
    fields: Fields = None,
    active: Active = None,
    project: Root = ".",
    user: User = False,
    plugins: Plugins = None,
    managed: Managed = None,
    format: Plain = "text",
) -> None:
    """Say what becomes of a tool call under the rules and hooks: allow, ask, deny or unknown. Executes nothing."""
    from hooklint.cli.session.deciding import show_decision
    from hooklint.dryrun.payload import Call
    from hooklint.dryrun.session import Session

    call = Call.from_flags(default_bundle().call_event, tool, input, fields or [], active or [])
    assert call
    session = Session(project, user, plugins or [], managed)
    show_decision(session, call, argument, mode, format)


@app.command()
def run(
    event: Annotated[str, Argument(help="Such as PreToolUse.")],
    tool: Tool = None,
    input: ToolInput = None,
    fields: Fields = None,
    active: Active = None,
    payload: Annotated[str | None, _names("A JSON file with input fields.", "FILE")] = None,
    project: Root = ".",
    user: User = False,
    plugins: Plugins = None,
    managed: Managed = None,
    format: Plain = "text",
) -> None:
    """EXECUTES the project's hooks for one event, and gives the client's verdict. Never performs the tool call."""
    from hooklint.cli.session.running import show_run
    from hooklint.dryrun.payload import Call
    from hooklint.dryrun.session import Session

    call = Call.from_flags(event, tool, input, fields or [], active or [], payload)
    assert call
    show_run(Session(project, user, plugins or [], managed), call, format)


@app.command()
def test(
    files: Annotated[list[str] | None, Argument(metavar="[FILE]...", help="By default hooklint-tests.toml.")] = None,
    project: Annotated[str | None, _names("A folder in the project; by default the test file's.", "DIR")] = None,
    user: User = False,
    plugins: Plugins = None,
    managed: Managed = None,
    format: Annotated[Literal["text", "json", "junit"], Option(help="The output format.")] = "text",
    output_file: Annotated[str | None, _names("Write the JSON or JUnit here, and show the text.", "FILE")] = None,
    filters: Annotated[
        list[str] | None, Option("--filter", "-k", metavar="TEXT", help="Run only the cases with this in their names.")
    ] = None,
    init: Annotated[bool, Option("--init", help="Write a first test file from the guards. Executes nothing.")] = False,
) -> None:
    """EXECUTES the project's hooks for the cases in a TOML file, and exits 1 if one does not go as expected."""
    from hooklint.cli.session.testing import TestRequest, run_tests, write_first_tests

    request = TestRequest(files or [], project, user, plugins or [], managed, format, output_file, filters or [])
    if init:
        write_first_tests(request)
    else:
        raise typer.Exit(run_tests(request))
