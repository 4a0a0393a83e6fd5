"""Runs the hooks of one event, and combines what they say."""

from __future__ import annotations

import json
import os
import re
import tempfile
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Literal, NamedTuple

from hooklint.core.bundle import Json
from hooklint.core.errors import MAX_HOOK_OUTPUT_BYTES, UsageError
from hooklint.core.source import Source
from hooklint.core.text import code
from hooklint.dryrun.payload import Call
from hooklint.dryrun.process import Execution, Launcher, shell_words, unwinding_on_signals
from hooklint.dryrun.session import Session, location
from hooklint.permissions.decision import VERDICTS, Decision, HookReply
from hooklint.permissions.firing import Selection
from hooklint.permissions.replies import invalid_rewrite, replies_of, together
from hooklint.project.hook import Hook
from hooklint.project.root import as_text
from hooklint.scripts.analysis import NO_CAUSE, Const, Output, Verdict, Write, as_data, known_text

_MAX_PARALLEL = 64


class HookResult(NamedTuple):
    hook: Hook
    why_not: str | None
    execution: Execution | None = None
    verdict: str = "proceed"
    discarded: tuple[str, ...] = ()
    model_sees: tuple[str, ...] = ()
    user_sees: tuple[str, ...] = ()
    updated_input: Any = None
    crash: str | None = None  # how it failed, if it timed out or gave a status that means nothing to the client


class RunResult(NamedTuple):
    payload: Json
    hooks: list[HookResult]
    verdict: str
    loops: bool | None  # None where the event cannot loop, or was not blocked
    decision: Decision | None = None  # what becomes of the call, on PreToolUse

    @property
    def model_sees(self) -> list[str]:
        return [text for each in self.hooks for text in each.model_sees]

    @property
    def user_sees(self) -> list[str]:
        return [text for each in self.hooks for text in each.user_sees]


def run_event(session: Session, call: Call) -> RunResult:
    payload = session.payload(call)
    if not os.path.isdir(payload["cwd"]):
        raise UsageError(f"the working directory {code(payload['cwd'], 200)} does not exist")
    with unwinding_on_signals(), tempfile.TemporaryDirectory(prefix="hooklint-", ignore_cleanup_errors=True) as scratch:
        for name in ("transcript_path", "agent_transcript_path"):
            if payload.get(name) == "":
                payload[name] = os.path.join(scratch, "transcript.jsonl")
                open(payload[name], "w").close()
        results = _run_all(session, call, payload, scratch)
        verdict, loops = _combined(results), None
        guard = session.workspace.bundle.events[call.event].loop_guard
        if guard and verdict == "block":
            loops = payload[guard] or _combined(_run_all(session, call, payload | {guard: True}, scratch)) == "block"
    is_call = call.event == session.workspace.bundle.call_event
    decision = _decision(session, call, payload, results) if is_call else None
    return RunResult(payload, results, verdict, loops, decision)


def _decision(session: Session, call: Call, payload: Json, results: list[HookResult]) -> Decision:
    """The hooks that ran have answered. Those that hooklint does not run may still do so."""
    each_hook = []
    for selection, result in zip(session.select(call, payload), results, strict=True):
        if result.execution is None:
            each_hook.append(replies_of(session.policy, selection))
            continue
        replies = [HookReply(result.verdict, result.hook.span, result.updated_input)]
        if not selection.is_sure:
            replies.append(HookReply(span=result.hook.span, doubt="it is not known whether this hook fires"))
        each_hook.append(replies)
    return session.decision(call, payload, together(each_hook))


def _combined(results: list[HookResult]) -> str:
    return min((each.verdict for each in results), key=VERDICTS.index, default="proceed")


def _run_all(session: Session, call: Call, payload: Json, scratch: str) -> list[HookResult]:
    launcher = Launcher()

    def run(selection: Selection) -> HookResult:
        hook, why_not, sent, _ = selection
        if why_not or hook.command is None:
            return HookResult(hook, why_not or f"hooklint does not run `{hook.type}` handlers")
        return _judged(hook, sent, _execute(launcher, session, hook, sent, scratch, dict(call.env)))

    with ThreadPoolExecutor(_MAX_PARALLEL) as pool:
        try:
            return list(pool.map(run, session.select(call, payload)))
        except RuntimeError as error:  # no memory for another thread
            raise UsageError(f"the hooks cannot be run side by side: {error}") from None
        finally:
            launcher.stop_all()


def _execute(
    launcher: Launcher, session: Session, hook: Hook, payload: Json, scratch: str, env: dict[str, str]
) -> Execution:
    bundle, command, env = hook.event.bundle, hook.command or "", session.policy.env | env
    folders = {
        "project": session.root,
        "plugin": hook.plugin_root,
        "data": scratch,
        "exports": os.path.join(scratch, "env.sh"),
    }
    provided = {
        name: folders.get(facts.get("path", "")) or facts.get("value") or payload[facts["field"]]
        for name, facts in bundle.variables.items()
        if hook.is_given(name) and facts.keys() & {"path", "value", "field"}
    }
    replaced = {name: provided[name] for name in hook.placeholders} | _user_config(session, hook)
    for name in re.findall(r"\$\{([\w.]+)\}", hook.summary):
        is_unset_option = name.startswith("user_config.") and not (hook.is_exec_form and name in replaced)
        if is_unset_option or (bundle.variables.get(name, {}).get("pluginOnly") and name not in provided):
            return Execution(None, failure=f"the client refuses to start it, because of `${{{name}}}`")
    inherited = {name: value for name, value in os.environ.items() if "path" not in bundle.variables.get(name, ())}
    if hook.is_exec_form:
        words = [
            re.sub(r"\$\{([\w.]+)\}", lambda found: replaced.get(found[1], found[0]), word.text) for word in hook.words
        ]
    else:
        words = shell_words(command, hook.text("shell"), inherited | env)
    options = {
        f"CLAUDE_PLUGIN_OPTION_{name.removeprefix('user_config.').upper()}": value
        for name, value in _user_config(session, hook).items()
    }
    environment = inherited | env | options | provided | {"PWD": payload["cwd"]}
    sent = payload | {"cwd": os.path.normpath(payload["cwd"])}  # with backslashes on Windows, as `file_path` has
    stdin = json.dumps(sent, separators=(",", ":"), ensure_ascii=False).encode("utf-8", "replace") + b"\n"
    return launcher.execute(words, stdin, payload["cwd"], environment, _timeout(session, hook, environment))


def _user_config(session: Session, hook: Hook) -> dict[str, str]:
    """A plugin's options, which only a user's or managed settings can give."""
    configs = session.policy.setting("pluginConfigs", kinds=["user", "managed"]) if hook.project.is_plugin else None
    found: dict[str, str] = {}
    for key, config in (configs or {}).items():
        if key.partition("@")[0] == hook.project.name and isinstance(config, dict):
            found |= {f"user_config.{name}": as_text(value) for name, value in config.get("options", {}).items()}
    return found


def _timeout(session: Session, hook: Hook, environment: dict[str, str]) -> float:
    """In seconds. A shared budget is raised by a variable or by a hook in settings, but not by a plugin's."""
    facts = hook.event.facts
    default: float = facts.get("timeout") or hook.event.bundle.client["timeouts"][hook.type]
    if not facts.get("sharedBudget"):
        return hook.timeout or default
    given = environment.get(facts["budgetVariable"], "")
    if given.isdecimal() and 0 < len(given) < 10:
        return min(hook.timeout or float("inf"), int(given) / 1000)
    in_settings = (each for each in session.hooks if each.event is hook.event and not each.project.is_plugin)
    budget = max(default, *(each.timeout or 0 for each in in_settings), 0)
    return min(hook.timeout or default, budget)


def _output(channel: Literal["stdout", "stderr"], text: str) -> Output:
    span = Source("", text).whole
    return Output([Write(channel, Const(text), span, NO_CAUSE)] * bool(text.strip()))


def _judged(hook: Hook, payload: Json, execution: Execution) -> HookResult:
    event, finished = hook.event, not execution.failure
    limit = f"{MAX_HOOK_OUTPUT_BYTES // 2**20} MiB"
    if finished and "stdout" in execution.cut and execution.stdout.lstrip().startswith("{"):
        raise UsageError(f"{location(hook)}: the reply is longer than the {limit} that hooklint reads, so no verdict")
    stdout = _output("stdout", execution.stdout if finished else "")
    verdict = Verdict(
        hook, execution.status if finished else 1, stdout, _output("stderr", execution.stderr or execution.failure)
    )
    effects = {name: (known_text(value) or "").strip() for name, value in verdict.effects.items()}
    reason = (known_text(verdict.reason) or "").strip() if verdict.reason else ""
    limits, discarded = event.bundle.client["limits"], list(verdict.discarded)
    discarded += (f"{stream} after {limit}, which is hooklint's own limit" for stream in execution.cut)
    context = effects.get("context", "") if not hook.is_async or verdict.reply else ""
    if len(context) > limits["contextCharacters"]:
        context = context[: limits["contextPreview"]]
        discarded.append(
            f"the context after about {limits['contextPreview']:,} characters, "
            f"since it is longer than {limits['contextCharacters']:,}"
        )
    seen: dict[str, list[str]] = {"model": [context], "user": [], "nobody": []}
    seen["model" if hook.is_async else "user"].append(effects.get("notice", ""))
    if verdict.objects and "Context" not in verdict.because:
        seen[event.facts.get("reasonFor", "model")].append(reason or "No stderr output" * (verdict.because == "status"))
    elif (hook.is_async or stdout.goes_async) and execution.status == 2:
        seen["model"].append(execution.stderr.strip())
    elif verdict.decision:
        seen["user"].append(reason)
    elif execution.status != 0 or verdict.violations or stdout.malformed:
        seen["user"].append(
            f"{event.name} hook error: "
            f"{execution.failure or execution.stderr.strip().partition(chr(10))[0] or 'no message'}"
        )
    if execution.stderr.strip() and execution.status == 0:
        discarded.append("stderr, which nobody reads after exit 0")
    if execution.status not in (0, 2, None) and not verdict.decision and event.exit2 != "ignored":
        discarded.append(f"exit {execution.status}, since only exit 2 blocks")
    name = {"continue": "block", "feedback": "proceed", None: "proceed"}.get(verdict.decision, str(verdict.decision))
    updated = (
        as_data(verdict.effects["rewrite-input"], set())
        if "rewrite-input" in verdict.effects and not hook.is_async
        else None
    )
    if name != "block" and (violation := invalid_rewrite(hook, payload, updated)):
        name = "block"
        seen["model"].append(f"The rewritten input is invalid: {violation}")
    model, user = (tuple(filter(None, seen[reader])) for reader in ("model", "user"))
    return HookResult(
        hook, None, execution, name, tuple(discarded), model, user, updated, _crash(hook, execution, verdict)
    )


def _crash(hook: Hook, execution: Execution, verdict: Verdict) -> str | None:
    if execution.failure:
        return execution.failure
    is_meant = execution.status in (0, 2) or (verdict.decision and not hook.fails_closed)
    return None if is_meant else f"it exited with {execution.status}"
