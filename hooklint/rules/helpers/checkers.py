"""Programs that judge a project, and say so with their status."""

from __future__ import annotations

import re

from hooklint.scripts.analysis import Analysis, InstalledRun, Sources, leaves, program_name, reads, wording

# Each fails with 1, or with a count, when it finds something.
_CHECKERS = frozenset(
    ("actionlint", "bandit", "bats", "biome", "black", "detect-secrets", "eslint", "flake8", "gitleaks",
     "golangci-lint", "hadolint", "jest", "ktlint", "markdownlint", "mocha", "mypy", "oxlint", "phpstan", "phpunit",
     "pre-commit", "prettier", "pylint", "pyright", "pytest", "rspec", "rubocop", "ruff", "semgrep", "shellcheck",
     "stylelint", "swiftlint", "trufflehog", "ty", "vitest", "yamllint")
)  # fmt: skip
# The others may report on stderr alone.
_ON_STDOUT = frozenset(
    ("actionlint", "bats", "eslint", "flake8", "golangci-lint", "hadolint", "mocha", "mypy", "phpstan", "phpunit",
     "pre-commit", "pylint", "pyright", "pytest", "rspec", "rubocop", "ruff", "shellcheck", "tsc", "vitest", "vue-tsc",
     "yamllint")
)  # fmt: skip
_FAILING_WITH_2 = frozenset(("make", "tsc", "vue-tsc"))
_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_ANY_STATUS = frozenset((*_PACKAGE_MANAGERS, "just", "mocha", "run", "task", "turbo"))
_RUNNERS = frozenset(
    ("bun", "bundle", "cargo", "composer", "dart", "deno", "dotnet", "flutter", "go", "gradle", "gradlew", "just",
     "mix", "mvn", "mvnw", "node", "npm", "npx", "php", "pnpm", "python", "swift", "task", "terraform", "uv",
     "uvx", "yarn", "bash")
)  # fmt: skip
_CHECKING_VERB = (
    r"(?:\w+[:-])?(?:test|lint|check|typecheck|clippy|vet|verify|validate|analyze|build|compile)s?(?:[:-]\w+)*"
    r"|:?(?:\w+:)*(?:compile|test|check|lint)[A-Z]\w+"  # Gradle's tasks
)
_CHECKING_OPTIONS = ("--check", "-l", "-n", "py_compile", "unittest", "--noEmit")
_GIT_STEP = r"git (?:-C \S+ )?(?:add|commit|push|pull|fetch|stash (?:create|push|store))\b"
_LOOKING = (
    r"git (?:-C \S+ )?(?:status|diff|log|show|rev-parse|rev-list|ls-files|symbolic-ref|branch --show-current)\b"
    r"|gh \w+ (?:list|view|status)\b|(?:ls|stat|du|pgrep)\b|find (?!.* -(?:delete|exec))"
)
_CHANGING_OPTIONS = ("--write", "-w", "--fix", "--apply", "-a", "-A", "format")


def _words(run: InstalledRun) -> list[str]:
    names = {program_name(wording(each)) for each in leaves(run.words[0], {})}  # it may be spelt for each platform
    return [" ".join(sorted(names)), *map(wording, run.words[1:])]


def is_checker(run: InstalledRun) -> bool:
    name, *rest = _words(run)
    if "--version" in rest or rest[:1] in (["install"], ["pip"]):
        return False
    if name in _CHECKERS or name in _FAILING_WITH_2:
        return True
    is_named = any(word in _CHECKERS or word in _FAILING_WITH_2 or word in _CHECKING_OPTIONS for word in rest)
    return name in _RUNNERS and (is_named or any(re.fullmatch(_CHECKING_VERB, word) for word in rest[:4]))


def checkers_in(analysis: Analysis, sources: Sources) -> list[InstalledRun]:
    """The checkers whose status or output is among the sources."""
    return list(filter(is_checker, _runs_in(analysis, sources)))


def is_of_own_work(analysis: Analysis, sources: Sources) -> bool:
    """Whether the only programs among the sources are steps that change the repository, and so judge nothing."""
    steps = [" ".join(_words(run)) for run in _runs_in(analysis, sources)]
    return bool(steps) and all(re.match(_GIT_STEP, step) and "--dry-run" not in step for step in steps)


def _runs_in(analysis: Analysis, sources: Sources) -> list[InstalledRun]:
    places = {read.span for read in reads(sources, "program")}
    return [run for run in analysis.effects(InstalledRun) if run.span in places]


def only_looks(run: InstalledRun) -> bool:
    """Whether it is known to change nothing."""
    return bool(re.match(_LOOKING, " ".join(_words(run)))) or (is_checker(run) and only_judges(run))


def builds_nothing(run: InstalledRun) -> bool:
    return not _CHECKERS.isdisjoint(_words(run)[:2])


def reports_on_stdout(analysis: Analysis, run: InstalledRun) -> bool:
    """Whether a checker that fails says why on its stdout, or on a stderr that is joined to it."""
    words = _words(run)
    if any(re.fullmatch(r"-[qso]|--(?:quiet|silent|out\S*)", word) for word in words) and "pytest" not in words:
        return False
    commands = _commands_of(analysis, run) or [words]
    is_known = all(not _ON_STDOUT.isdisjoint(each[:4]) and ">" not in each for each in commands)
    return bool(getattr(run.output, "raw", False)) or (is_known and not is_formatter(run))


def is_formatter(run: InstalledRun) -> bool:
    """Whether it rewrites files and has nothing to report. A linter that mends still reports the rest."""
    words = _words(run)
    is_for_layout = "--check" not in words and not {"black", "prettier", "format"}.isdisjoint(words[:4])
    return is_for_layout or not {"--fix-only", "--exit-zero"}.isdisjoint(words)


def only_judges(run: InstalledRun) -> bool:
    """Whether it is run for its answer, and not to mend or format."""
    words = _words(run)
    return "--check" in words or not (is_formatter(run) or any(word in _CHANGING_OPTIONS for word in words))


def fails_with_2(analysis: Analysis, run: InstalledRun) -> bool:
    commands = _commands_of(analysis, run)
    return bool(commands) and all(not _FAILING_WITH_2.isdisjoint(words[:3]) for words in commands)


def may_fail_with_2(analysis: Analysis, run: InstalledRun) -> bool:
    commands = _commands_of(analysis, run)
    return not commands or any(word in _FAILING_WITH_2 or word in _ANY_STATUS for words in commands for word in words)


def _commands_of(analysis: Analysis, run: InstalledRun) -> list[list[str]]:
    """Itself, or the commands of a package's script, whose status it passes on. Empty if those are not known."""
    words, project = _words(run), analysis.hook.project
    if words[0] not in _PACKAGE_MANAGERS:
        return [words]
    scripts = project.read_data(f"{project.root}/package.json").get("scripts")
    names = [stage + word for word in words for stage in ("", "pre", "post")]
    named = [str(scripts[name]) for name in names if name in scripts] if isinstance(scripts, dict) else []
    return [re.findall(r"[\w-]+|>", command) for script in named for command in re.split(r"&&|\|\||;", script)]
