"""Permission rules that do not do what they say. A guard is a `deny` or an `ask` rule."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from hooklint.core.finding import Severity
from hooklint.core.text import code, plural
from hooklint.permissions.command_patterns import command_pattern
from hooklint.permissions.containment import stronger_rule, typical_paths
from hooklint.permissions.path_patterns import path_pattern
from hooklint.permissions.paths import covering, is_protected
from hooklint.permissions.policy import GUARDS, LISTS, Entry, Policy, entries_in, policy_of
from hooklint.permissions.tools import tests_a_real_parameter, whole_tool_rule
from hooklint.project.condition import parse_rule
from hooklint.project.project import Project
from hooklint.project.root import Root
from hooklint.project.structure import Contents
from hooklint.rules.helpers.flaws import Flaw, advice
from hooklint.rules.helpers.tool_rules import from_the_root, permission_flaw
from hooklint.rules.permissions.dead_commands import command_miss
from hooklint.rules.permissions.mending import as_flaw, full_cure
from hooklint.rules.registry import Problem, family, replace

rule = family("Permissions")


def is_sound(entry: Entry, project: Root) -> bool:
    """Whether `invalid-permission-rule` has nothing to say about it."""
    return permission_flaw(entry.text, entry.kind, project) is None


def _with_patterns(contents: Contents, *tools: str) -> Iterator[Entry]:
    """The rules that give one of these tools a command or a path."""
    for entry in entries_in(contents):
        if entry.rule.tool in tools and not entry.rule.is_bare:
            is_parameter_test = entry.is_guard and tests_a_real_parameter(entry.rule, contents.bundle)
            if not is_parameter_test:
                yield entry


def _as_strong(entry: Entry) -> tuple[str, ...]:
    return LISTS[: LISTS.index(entry.kind) + 1] if entry.is_guard else ("allow",)


@rule("error")
def invalid_permission_rule(contents: Contents) -> Iterator[Problem]:
    """A `deny` or `ask` rule that is dropped or can never match.

    File rules are written with `Edit` and `Read`, which also cover the other file tools. Patterns are not regular
    expressions. An exception starts with `!`, and follows a relative rule in the same list. In `allow`, or
    beside a rule that does the job, the same mistake is a note.

    Bad (.claude/settings.json):
        {"permissions": {"deny": ["Write(migrations/**)"]}}
    Good:
        {"permissions": {"deny": ["Edit(migrations/**)"]}}
    """
    document = contents.document
    permissions = document.data.get("permissions") if document.is_settings and not contents.unread else None
    guards = {entry.path: entry for entry in entries_in(contents) if entry.is_guard}
    idle = {entry.path: flaw for entry, flaw in _idle_exceptions(contents, guards.values())}
    for kind in LISTS if isinstance(permissions, dict) else ():
        entries = permissions.get(kind) if isinstance(permissions, dict) else None
        written = {entry for entry in entries if isinstance(entry, str)} if isinstance(entries, list) else set()
        for index, entry in enumerate(entries if isinstance(entries, list) else ()):
            path = ("permissions", kind, index)
            if flaw := permission_flaw(entry, kind, contents.project) or idle.get(path):
                is_covered = not written.isdisjoint(flaw.twins) or _has_wider_twin(contents, guards.get(path), flaw)
                is_minor = kind == "allow" or is_covered or flaw.is_unsure
                has_fix = flaw.twins and flaw.has_fix and not is_minor
                repair = replace(document.string(path).whole, flaw.twins[0]) if has_fix else None
                cure = (
                    "remove it: another rule here does the job"
                    if is_covered
                    else full_cure(flaw, kind, contents.project)
                )
                yield Problem(
                    document.value(path),
                    f"this `{kind}` rule has no effect: {flaw.what}",
                    cure,
                    repair,
                    "note" if is_minor else None,
                )


def _has_wider_twin(contents: Contents, entry: Entry | None, flaw: Flaw) -> bool:
    """Whether rules that are spelt otherwise already cover what this one is meant for."""
    if entry is None:
        return False
    policy, tool = policy_of(contents.project), entry.rule.tool
    is_whole = any(whole_tool_rule(policy, kind, tool) for kind in GUARDS if kind in _as_strong(entry))
    if not entry.rule.is_bare and (is_whole or (tool == "Bash" and _has_twin(policy, entry, None))):
        return True
    twins = filter(None, (parse_rule(twin, contents.bundle) for twin in dict.fromkeys(flaw.twins)))
    return any(
        _is_covered(policy, entry._replace(rule=twin), twin.pattern)
        for twin in twins
        if twin.tool in ("Read", "Edit") and twin.pattern
    )


def _idle_exceptions(contents: Contents, guards: Iterable[Entry]) -> Iterator[tuple[Entry, Flaw]]:
    """The rules with `!` that take nothing out of the rules before them."""
    entries = [each for each in guards if each.rule.tool in ("Read", "Edit")]
    for entry in (each for each in entries if each.pattern.startswith("!")):
        policy, tool, pattern = policy_of(contents.project), entry.rule.tool, entry.pattern[1:]
        rivals = [
            each for each in entries if (each.kind, each.rule.tool) == (entry.kind, tool) and not each.rule.is_bare
        ]
        earlier = [each for each in rivals if each.position < entry.position and not each.pattern.startswith("!")]
        paths = typical_paths(policy, entry._replace(rule=entry.rule._replace(pattern=pattern)))
        holding = [covering(policy, rivals, path) for path in paths]
        if pattern.startswith("./"):
            yield entry, advice("an exception cannot start with `!./`", f"{tool}(!{pattern[2:]})")
        elif pattern.startswith(("~/", "//")):
            yield entry, Flaw("an exception works only inside the working folders", "narrow the other rule instead")
        elif holding and holding[0] and (all(holding) or _frees_nothing(policy, earlier, paths, holding)):
            yield entry, _why_no_exception(entry, holding[0])
        elif not earlier:
            yield entry, Flaw("`!` only takes paths out of an earlier rule in this list", "name the paths to guard")


def _frees_nothing(policy: Policy, earlier: list[Entry], paths: list[str], holding: list[Entry | None]) -> bool:
    """Whether the paths that no rule holds with the exception were free without it too."""
    return not any(covering(policy, earlier, path) for path, held in zip(paths, holding, strict=True) if not held)


def _why_no_exception(entry: Entry, holding: Entry) -> Flaw:
    if path_pattern(holding.pattern, is_guard=True).anchor:
        return Flaw(f"no exception applies to {code(holding.text)}, which is anchored", "make that rule relative")
    if holding.position > entry.position:
        return Flaw(f"it stands before {code(holding.text)}", "move it after that rule")
    return Flaw(
        f"{code(holding.text)} covers the whole folder", "end that rule with `/*`, and name a path directly in it"
    )


@rule("error")
def wrong_path_anchor(contents: Contents) -> Iterator[Problem]:
    """A path rule is anchored somewhere else than it reads.

    `//` is the root of the file system and `~/` the home folder. One slash is the project's root, or `~/.claude` in
    user settings. Any other pattern stays inside the working folders, and `../` never matches. In `allow` this is a
    warning.

    Bad (.claude/settings.json):
        {"permissions": {"deny": ["Read(/etc/ssl/private/**)"]}}
    Good:
        {"permissions": {"deny": ["Read(//etc/ssl/private/**)"]}}
    """
    project = contents.project
    for entry in _with_patterns(contents, "Read", "Edit"):
        found = _anchor_fault(entry, project)
        if not found or not is_sound(entry, project):
            continue
        what, mended, is_certain = found
        if mended and _is_covered(policy_of(project), entry, mended):
            continue
        cure = f"write {code(f'{entry.rule.tool}({mended})', 90)}" if mended else "start the path with `//` or `~/`"
        level: Severity = "error" if entry.is_guard and is_certain else "warning"
        yield Problem(entry.span, f"this `{entry.kind}` rule {what}", cure, level=level)


def _anchor_fault(entry: Entry, project: Root) -> tuple[str, str | None, bool] | None:
    """What is wrong, the mended pattern, and whether nothing else can have been meant."""
    facts, pattern = project.bundle.permissions["patterns"], entry.pattern
    anchor, steps = path_pattern(pattern, entry.is_guard).anchor, pattern.split("/")
    is_users = entry.document.kind == "user"
    if ".." in steps:
        return "never matches: `..` is not resolved in a pattern", None, True
    if entry.document.kind != "managed" and (mended := from_the_root(pattern, project)):
        what = f"misses {code('/' + steps[1])}: one slash stands for {'`~/.claude`' if is_users else 'the project'}"
        return what, mended, steps[1] in facts["systemFolders"]
    secret = re.match(r"(?:\.?/)?(?:\*\*/)?(\.\w+)(?=/|$)", pattern)
    is_at_home = secret and secret[1] in facts["homeSecrets"] and entry.is_guard
    if (
        secret
        and is_at_home
        and not (project.scope == "project" and project.files.exists(f"{project.root}/{secret[1]}"))
    ):
        return f"stays inside the project, so it misses `~/{secret[1]}`", "~/" + pattern[secret.start(1) :], False
    is_in_user_folder = anchor == "/" and (steps[1] in facts["inUserFolder"] or "*" in steps[1])
    if is_users and anchor == "/" and not is_in_user_folder and not project.files.exists(f"{project.root}/{steps[1]}"):
        return "misses your projects: in user settings one slash stands for `~/.claude`", "." + pattern, True
    return None


def _is_covered(policy: Policy, entry: Entry, mended: str) -> bool:
    """Whether other rules already do what the mended one would."""
    paths = typical_paths(policy, entry._replace(rule=entry.rule._replace(pattern=mended)))
    rules = [each for each in policy.entries if each.kind in _as_strong(entry) and each.rule.tool == entry.rule.tool]
    if any(each.pattern == mended for each in rules):
        return True
    return bool(paths) and all(
        covering(policy, [each for each in rules if not each.rule.is_bare], path) for path in paths
    )


@rule("error")
def dead_command_pattern(contents: Contents) -> Iterator[Problem]:
    """A `Bash` pattern misses the commands that it was written for.

    A pattern starts at the program's name, and `:*` stands for a space and anything. A wildcard is tried on each part
    of a compound command, without its redirections. In `allow` this is a warning, and beside a rule that does the job
    a note.

    Bad (.claude/settings.json):
        {"permissions": {"deny": ["Bash(dd if=:*)"]}}
    Good:
        {"permissions": {"deny": ["Bash(dd if=*)"]}}
    """
    project = contents.project
    for entry in _with_patterns(contents, "Bash"):
        miss = command_miss(entry.pattern, entry.is_guard, project)
        if not miss or not is_sound(entry, project):
            continue
        message = f"this `{entry.kind}` rule misses what it is for: {miss.what}"
        if _has_twin(policy_of(project), entry, miss.mended):
            yield Problem(entry.span, message, "remove it: another rule does the job", level="note")
        else:
            cure = full_cure(as_flaw(miss), entry.kind, project)
            level: Severity = "error" if entry.is_guard and not miss.is_partial else "warning"
            yield Problem(entry.span, message, cure, level=level)


def _has_twin(policy: Policy, entry: Entry, mended: str | None) -> bool:
    if any(whole_tool_rule(policy, kind, "Bash") for kind in LISTS if kind in _as_strong(entry)):
        return True
    whole = mended or entry.pattern
    parts = re.split(r" *(?:&&|\|\|?|;) *", whole) if entry.is_guard else []  # to stop one of them is to stop all
    kinds = (kind for kind in LISTS if kind in _as_strong(entry))
    rivals = [command_pattern(each.pattern) for kind in kinds for each in policy.with_pattern(kind, "Bash")]
    for pattern in map(command_pattern, {*filter(None, [mended]), *(parts if len(parts) > 1 else ())} - {""}):
        command = "\x01".join(pattern.pieces) + " \x01" * pattern.takes_arguments
        if any(rival.matches(command) for rival in rivals):
            return True
    return False


@rule("warning")
def shadowed_permission_rule(project: Project) -> Iterator[Problem]:
    """All that a rule matches is matched by a stronger one.

    `deny` beats `ask` and `ask` beats `allow`, however narrow the weaker rule is, and whichever file it is in. To make
    an exception to a path rule, follow it with one that starts with `!`.

    Bad (.claude/settings.json):
        {"permissions": {"allow": ["Read(.env.test)"], "deny": ["Read(.env.*)"]}}
    Good:
        {"permissions": {"deny": ["Read(.env.*)", "Read(!.env.test)"]}}
    """
    policy = policy_of(project)
    if not any(entry.is_guard for entry in policy.entries):
        return
    under_whole_tool: dict[Entry, list[Entry]] = {}
    for entry in policy.entries:
        stronger = stronger_rule(policy, entry)
        if stronger is None or not is_sound(entry, project):
            continue
        if stronger.rule.is_bare and stronger.document is entry.document and stronger.rule != entry.rule:
            under_whole_tool.setdefault(stronger, []).append(entry)
            continue
        cure = "remove it, or narrow that rule"
        if exception := _working_exception(policy, entry, stronger):
            cure = f"for an exception, write {code(exception)} after that rule"
        message = f"this `{entry.kind}` rule never applies: {stronger.label} beats it for all that it matches"
        level: Severity | None = "note" if entry.is_guard else None  # the call is refused all the same
        yield Problem(entry.span, message, cure, level=level, related=[(stronger.span, "the stronger rule")])
    for stronger, weaker in under_whole_tool.items():
        message = (
            f"this `{stronger.kind}` rule beats {plural(len(weaker), 'narrower rule')}, such as {code(weaker[0].text)}"
        )
        cure = "a weaker rule makes no exception: remove those, or remove this one and leave other calls to the mode"
        yield Problem(stronger.span, message, cure, related=[(weaker[0].span, "this never applies")])


def _working_exception(policy: Policy, entry: Entry, stronger: Entry) -> str | None:
    if entry.rule.tool not in ("Read", "Edit") or stronger.rule.is_bare or stronger.pattern == entry.pattern:
        return None
    pattern = entry.pattern.removeprefix("./")
    exception = stronger._replace(rule=stronger.rule._replace(pattern=f"!{pattern}"))
    paths = [] if pattern.startswith(("/", "~")) else typical_paths(policy, entry)
    is_freed = bool(paths) and not any(covering(policy, [stronger, exception], path) for path in paths)
    return f"{stronger.rule.tool}(!{pattern})" if is_freed else None


@rule("note")
def overbroad_deny_rule(project: Project) -> Iterator[Problem]:
    """A guard also stops something harmless that its author hardly had in mind.

    `Read(.env.*)` hides the tracked `.env.example`, `rm -rf /*` matches every absolute path, and `Bash(timeout:*)`
    also tests the tool's `timeout` parameter.

    Bad (.claude/settings.json):
        {"permissions": {"deny": ["Bash(rm -rf /*)"]}}
    Good:
        {"permissions": {"deny": ["Bash(rm -rf /)"]}}
    """
    policy = policy_of(project)
    guards = [entry for kind in GUARDS for entry in policy.with_pattern(kind, "Bash")]
    for entry in guards:
        removal = re.fullmatch(r"(rm (?:-\S+ )+)([/.])\*", entry.pattern)
        if removal and not any(command_pattern(each.pattern).matches(removal[1] + "build") for each in guards):
            example = removal[1] + ("/tmp/build" if removal[2] == "/" else "./build")
            cure = f"if only {code(removal[2])} is meant, write {code(f'Bash({entry.pattern[:-1]})')}"
            yield Problem(entry.span, f"the star is a wildcard, so this rule also stops {code(example)}", cure)
        elif entry.pattern == "timeout:*":
            message = "this rule also stops every call that sets the tool's `timeout` parameter"
            yield Problem(entry.span, message, "write `Bash(timeout *)`")
    for name in policy.tables["patterns"]["templates"] if project.scope == "project" else ():
        path = f"{project.root}/{name}"
        hiding = covering(policy, policy.with_pattern("deny", "Read"), path)
        if hiding and "*" in hiding.pattern and project.repository and project.repository.tracks(path):
            cure = f"add `Read(!{name})` after it"
            cure += ", and drop its leading `/`" if hiding.pattern.startswith("/") else ""
            yield Problem(hiding.span, f"this rule also hides `{name}`, which is tracked and holds no secret", cure)


@rule("warning")
def protected_path_allow(contents: Contents) -> Iterator[Problem]:
    """An `allow` rule is for paths that no rule can approve.

    The client asks before every write to `.claude`, `.git`, `.vscode`, `.husky`, `.npmrc` and the like.

    Bad (.claude/settings.json):
        {"permissions": {"allow": ["Edit(.claude/plans/**)"]}}
    Good:
        {"permissions": {"allow": ["Edit(plans/**)"]}}
    """
    for entry in _with_patterns(contents, "Edit"):
        if (
            entry.is_guard
            or "." not in entry.pattern
            or re.match(r"(?:~|/.*)/\.claude/(?:plans|projects)/", entry.pattern)
        ):
            continue
        policy = policy_of(contents.project)
        paths = typical_paths(policy, entry)
        if paths and all(is_protected(policy, path) for path in paths) and is_sound(entry, contents.project):
            message = "this `allow` rule approves no edit: the client always asks before it writes to a protected path"
            yield Problem(entry.span, message, "remove it, or keep these files elsewhere")
