"""The whole way of a call: the PreToolUse hooks, the rules and the mode, then the PermissionRequest hooks."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from hooklint.core.bundle import Json
from hooklint.permissions.decision import Decision, HookReply, decide
from hooklint.permissions.firing import Selection, merged_away, select, why_not_loaded
from hooklint.permissions.policy import Policy, policy_of
from hooklint.permissions.replies import replies_of, together
from hooklint.project.hook import Hook
from hooklint.project.project import Project
from hooklint.scripts.analysis import World

SAMPLE_IDS = {"session_id": "00000000-0000-4000-8000-000000000000", "tool_use_id": "toolu_hooklint"}
_OUTCOMES_IN_A_CHECK = 16  # rules try many calls, so they give up sooner
_TRANSCRIPT = "/transcripts/session.jsonl"  # in no project, so that its content counts as unknown


Evaluator = Callable[[Policy, Selection, World], list[HookReply]]


class Forecast:
    """`hooks` are those in force, and `world` has the user's variables and the limits of each evaluation."""

    def __init__(self, policy: Policy, hooks: Sequence[Hook], world: World) -> None:
        self.policy = policy
        self.hooks = hooks
        self.world = world
        self._evaluators: Mapping[Hook, Evaluator] = {}
        self._replies: dict[str, list[HookReply]] = {}

    @classmethod
    def of(cls, project: Project, evaluators: Mapping[Hook, Evaluator]) -> Forecast:
        """For the rules: one project alone, with no skill or agent in use, and only these of its command hooks."""
        policy = policy_of(project)
        events = (project.bundle.call_event, project.bundle.prompt_event)
        hooks = (hook for hook in project.hooks if hook.event.name in events and (hook in evaluators or not hook.words))
        standing = (hook for hook in hooks if not hook.document.is_frontmatter)
        loaded = [hook for hook in standing if not why_not_loaded(hook, project.contents, policy)]
        forecast = cls(policy, loaded, World(max_outcomes=_OUTCOMES_IN_A_CHECK))
        forecast._evaluators = evaluators
        return forecast

    def payload(self, tool: str, given: Json) -> Json:
        session = {"transcript_path": _TRANSCRIPT, "cwd": self.policy.root, "permission_mode": self.policy.mode}
        call = {"hook_event_name": self.policy.bundle.call_event, "tool_name": tool, "tool_input": given}
        return SAMPLE_IDS | session | call

    def replies_to(self, selection: Selection) -> list[HookReply]:
        is_idle = selection.why_not and selection.is_sure
        evaluate = replies_of if is_idle else self._evaluators.get(selection.hook, replies_of)
        return evaluate(self.policy, selection, self.world)

    def replies(self, payload: Json) -> list[HookReply]:
        payload = payload | {"transcript_path": _TRANSCRIPT}
        key = repr(payload)
        if key not in self._replies:
            of_event = (hook for hook in self.hooks if hook.event.name == payload["hook_event_name"])
            chosen = [select(self.policy, hook, payload) for hook in of_event]
            repeated = merged_away(each.hook for each in chosen if each.why_not is None)
            self._replies[key] = together(self.replies_to(each) for each in chosen if each.hook not in repeated)
        return self._replies[key]

    def decision(self, payload: Json, replies: Sequence[HookReply] | None = None) -> Decision:
        """`replies` are those of the PreToolUse hooks, if they have really run."""
        replies = self.replies(payload) if replies is None else replies
        decision = decide(self.policy, payload["tool_name"], payload["tool_input"], replies)
        is_by_hook = all(reply.verdict == "block" for reply in replies)
        if payload["cwd"] != self.policy.root and not is_by_hook:
            return Decision("unknown", "the rules were observed only with the project's root as the working folder")
        if decision.answer != "ask":
            return decision
        rewritten = next((reply.updated_input for reply in replies if reply.updated_input is not None), None)
        request = {name: value for name, value in payload.items() if name != "tool_use_id"}
        request["hook_event_name"] = self.policy.bundle.prompt_event
        request["tool_input"] = rewritten or payload["tool_input"]
        return self._answered(decision, request)

    def _answered(self, asking: Decision, request: Json) -> Decision:
        replies = self.replies(request)
        verdicts, first = {reply.verdict for reply in replies}, replies[0]
        if verdicts == {"proceed"}:
            return asking
        if verdicts == {"block"}:
            return Decision("deny", f"{asking.reason}, and a PermissionRequest hook refuses", first.span)
        if verdicts == {"allow"} and not any(reply.updated_input or reply.may_rewrite for reply in replies):
            return Decision("allow", f"{asking.reason}, but a PermissionRequest hook approves", first.span)
        doubt = first.doubt or "it rewrites the call"
        return Decision("unknown", f"{asking.reason}, but a PermissionRequest hook may answer: {doubt}", first.span)
