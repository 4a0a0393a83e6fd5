"""Hooks that refuse one spelling of a call and let another through, shown by evaluating them on both."""

from __future__ import annotations

from collections.abc import Iterator

from hooklint.core.source import Span
from hooklint.core.text import code
from hooklint.permissions.firing import select
from hooklint.permissions.spellings import ToolCall, bash, change_spellings, command_spellings
from hooklint.permissions.tools import whole_tool_rule
from hooklint.project.hook import Hook
from hooklint.rules.helpers.examples import commands_named, file_names_among, texts_sought
from hooklint.rules.helpers.forecasts import Trial, guard_trials
from hooklint.rules.permissions.command_tests import early_looks, missed_chains
from hooklint.rules.registry import Problem, Survey, family
from hooklint.scripts.analysis import Analysis, FileTest

rule = family("Permissions")


@rule("note")
def leaky_guard(survey: Survey) -> Iterator[Problem]:
    """A hook refuses one plain spelling of a call, and passes another.

    hooklint evaluates the hook on both, such as `rm -rf` and `rm -fr`, a flag before and after its operands, or Edit
    and Write. It is a warning if the call then runs with no prompt. A guard that misses `git commit` or `git push`
    after `&&` is a note, and so is one that checks what is staged before `git add` has run. A spelling that another
    hook or a rule stops is left alone, and so is deliberate evasion. With `windows` among the `platforms`,
    PowerShell is a spelling of Bash.

    Bad (script on PreToolUse Bash):
        case "$(jq -r .tool_input.command)" in
          *"rm -rf"*) echo "Move it to the trash instead" >&2; exit 2 ;;
        esac
    Good:
        case "$(jq -r .tool_input.command)" in
          *"rm -"*[rR]*) echo "Move it to the trash instead" >&2; exit 2 ;;
        esac
    """
    for trial in guard_trials(survey):
        leaks = _Leaks(trial)
        yield from leaks.chained_commands()
        yield from leaks.staged_too_late()
        yield from leaks.respelt_commands()
        yield from leaks.other_file_tool()
        yield from leaks.other_shell()


def _tests_files(analysis: Analysis) -> bool:
    return bool(analysis.effects(FileTest))


class _Leaks:
    def __init__(self, trial: Trial) -> None:
        self.trial = trial
        self.forecast, self.study, self.hook, self.tools = trial.forecast, trial.study, trial.hook, trial.tools

    def _leak(self, span: Span, refused: str, call: ToolCall, cure: str, passing: str | None = None) -> Problem | None:
        """None if this hook or anything else may stop the call."""
        if self.trial.is_unforeseeable:
            return None
        payload = self.forecast.payload(*call)
        replies = self.forecast.replies(payload)
        if any(each.verdict not in ("proceed", "allow") or each.updated_input for each in replies):
            return None
        decision = self.forecast.decision(payload, replies)
        if decision.answer == "deny" or (decision.entry and decision.entry.is_guard):
            return None
        if select(self.forecast.policy, self.hook, payload).why_not:
            first = "widen `if` or add a handler" if call.tool in self.hook.tools else f"add {call.tool} to the matcher"
            first += " and give it a handler" * bool(self.hook.condition and call.tool not in self.hook.tools)
            span, cure = _registration(self.hook), f"{first}; and where the script needs it, {cure}"
        message = f"this guard stops {refused}, but {passing or call.label} gets through"
        if decision.answer == "allow":
            return Problem(span, f"{message} and runs with no prompt", cure, level="warning", hook=self.hook)
        return Problem(span, message, cure, hook=self.hook)

    def respelt_commands(self) -> Iterator[Problem]:
        named = self.study.ask(commands_named) if "Bash" in self.tools else []
        for word, spellings in command_spellings(self.hook.event.bundle) if named else ():
            if word in named:
                leaks = filter(None, map(self._respelt, spellings))
                yield from next(([leak] for leak in leaks), [])

    def _respelt(self, calls: list[ToolCall]) -> Problem | None:
        usual, *others = calls
        span = self.trial.refusal(usual)
        passing = (call for call in others if span and not self.trial.refusal(call))
        cure = "test for each flag wherever it stands, in its long and its short form"
        return next((leak for call in passing if span and (leak := self._leak(span, usual.label, call, cure))), None)

    def chained_commands(self) -> Iterator[Problem]:
        """Always a note: the refusal may rest on a checker, so only the chain is evaluated."""
        cure = "also match after `&&` and `;`, and mind that the commands before it have not run yet"
        for command, chain, span in self.study.ask_all(missed_chains) if not self.hook.condition else ():
            leak = self._leak(span, "a command only where it comes first", bash(chain), cure)
            if leak and not Trial(self.forecast, self.study).passes(bash(command)):
                yield leak._replace(level=None, topic=chain)
                return

    def staged_too_late(self) -> Iterator[Problem]:
        cure = "refuse a command that stages and commits at once; or make this check in a git hook"
        for chain, span in self.study.ask_all(early_looks):
            if self.forecast.decision(self.forecast.payload(*bash(chain))).answer != "deny":
                message = f"this reads the index before the call runs, so it misses what {code(chain, 60)} stages"
                yield Problem(span, message, cure, hook=self.hook)

    def other_file_tool(self) -> Iterator[Problem]:
        """Nothing is evaluated unless the hook can stop just one of the two tools."""
        if len(self.tools & {"Edit", "Write"}) != 1:
            return
        examples = self.study.ask(texts_sought)
        for name in file_names_among(examples):
            path = f"{self.forecast.policy.root}/{name}"
            stopped, passing = change_spellings(path, "\n".join(examples))
            if "Write" in self.tools:
                stopped, passing = passing, stopped
            span = self.trial.refusal(stopped)
            if not span or (stopped.tool == "Write" and self._only_forbids_creation(path)):
                continue
            refused, other = f"{stopped.tool} for {code(name)}", f"the same change by {passing.tool}"
            if leak := self._leak(
                span, refused, passing, "check both: Edit has `new_string`, and Write `content`", other
            ):
                yield leak
                return

    def _only_forbids_creation(self, path: str) -> bool:
        """To refuse Write alone, whatever it writes, is a way to forbid new files or whole rewrites."""
        is_for_existing = path.endswith("/.env") or self.hook.project.files.exists(path)
        if is_for_existing and not self.study.ask(_tests_files):
            return False
        return self.trial.refusal(change_spellings(path, "text")[1]) is not None

    def other_shell(self) -> Iterator[Problem]:
        policy = self.forecast.policy
        if "windows" not in (self.hook.project.options.platforms or ()) or "Bash" not in self.tools:
            return
        is_watched = any(
            hook.event is self.hook.event and "PowerShell" in hook.tools and _same_check(hook, self.hook)
            for hook in self.forecast.hooks
        )
        is_off = (
            whole_tool_rule(policy, "deny", "PowerShell") or policy.env.get("CLAUDE_CODE_USE_POWERSHELL_TOOL") == "0"
        )
        if not is_watched and not is_off:
            message = "this guard sees only Bash: on Windows the same command gets through by the PowerShell tool"
            yield Problem(_registration(self.hook), message, "match `Bash|PowerShell`", level="warning", hook=self.hook)


def _same_check(other: Hook, guard: Hook) -> bool:
    """The guard itself, or a hook that is there for PowerShell in particular."""
    return other.summary == guard.summary or "Bash" not in other.tools


def _registration(hook: Hook) -> Span:
    """The field that says which tools reach the hook."""
    if hook.condition:
        return hook.value("if")
    return hook.document.value((*hook.group.path, "matcher"))
