"""What the client makes of a hook's status and output. Both the rules and `hooklint run` ask here."""

from __future__ import annotations

from typing import Any, Literal

from hooklint.core.bundle import EVENT_NAME, NESTED, Event, is_outer
from hooklint.core.validation import Violation, violations
from hooklint.project.hook import Hook
from hooklint.scripts.client.output import Output, Reply, as_data
from hooklint.scripts.domain.values import Const, Value, concat, wording

# `block` stops the action; `continue` keeps the turn going; `feedback` tells the model about a finished action.
Decision = Literal["block", "continue", "feedback", "ask", "allow", "defer"]
OBJECTIONS = ("block", "continue", "feedback")
_PERMISSIONS: dict[Any, Decision] = {"deny": "block", "ask": "ask", "allow": "allow", "defer": "defer"}


def reply_violations(event: Event, reply: Reply) -> list[Violation]:
    holes: set[tuple[Any, ...]] = set()
    data = as_data(reply.value, holes)
    if (NESTED, EVENT_NAME) in holes:
        data[NESTED][EVENT_NAME] = event.name

    def is_sure(found: Violation) -> bool:
        if found.keyword == "required":
            return (*found.path, "*") not in holes
        return not any(found.path[:length] in holes for length in range(len(found.path) + 1))

    if NESTED in data and event.output_schema["properties"][NESTED] is False:
        nested = data.pop(NESTED)
        found = [Violation((NESTED,), "absent", None, nested), *violations(event.output_schema, data)]
        return list(filter(is_sure, found))
    return list(filter(is_sure, violations(event.output_schema, data)))


class Verdict:
    """`status` is None where it is not known. `because` is the field that decided, or `status`, or `onFailure`."""

    __slots__ = (
        "event",
        "decision",
        "because",
        "reason",
        "effects",
        "reply",
        "violations",
        "is_unsure",
        "discarded",
        "too_late",
    )

    def __init__(
        self, hook: Hook, status: int | None, stdout: Output, stderr: Output, as_if_waited: bool = False
    ) -> None:
        self.event = event = hook.event
        self.decision: Decision | None = None
        self.because = ""
        self.reason: Value | None = None
        self.effects: dict[str, Value] = {}  # by the effect names of events.json
        self.reply = reply = stdout.reply
        self.violations = reply_violations(event, reply) if reply else []
        self.is_unsure = status is None or stdout.may_hold_reply
        self.discarded: list[str] = []
        self._read_stdout(status, stdout)
        self._read_status(hook, status, stdout, stderr)
        self.too_late: Decision | None = None  # what it would have decided, had it been waited for
        if (stdout.goes_async or (hook.is_async and not as_if_waited)) and self.decision:
            self.discarded.append("its verdict, since an async hook is not waited for")
            self.decision, self.too_late = None, self.decision

    @property
    def objects(self) -> bool:
        return self.decision in OBJECTIONS

    @property
    def objects_or_asks(self) -> bool:
        return self.objects or self.decision == "ask"

    def _read_stdout(self, status: int | None, stdout: Output) -> None:
        reply, event = self.reply, self.event
        if stdout.malformed or len(stdout.replies) > 1:
            self.discarded.append("stdout, which looks like JSON and is not")
        elif reply is None:
            if stdout.texts or stdout.has_unknown:
                if event.stdout == "dropped" or status not in (0, None):
                    self.discarded.append(
                        "stdout, "
                        "since plain text "
                        f"{'needs exit 0' if event.stdout != 'dropped' else f'is dropped on {event.name}'}"
                    )
                else:
                    self.effects[event.stdout] = concat(write.value for write in stdout.writes)
        elif not self.violations:
            self._read_reply(reply, reply.places())
        else:
            self.discarded.append(f"the reply, since {describe_violation(event, self.violations[0])}")
            named = event.bundle.events.get(str(reply.plain(f"{NESTED}.{EVENT_NAME}")))
            if len(self.violations) == 1 and named and named.output_schema["properties"][NESTED]:
                self._read_reply(reply, ["decision", "reason"])

    def _read_reply(self, reply: Reply, present: list[str]) -> None:
        fields = self.event.fields
        for place in present:
            if place not in self.event.outer_places and is_outer(place):
                self.discarded.append(f"`{place}`, which has no effect there on {self.event.name}")
        for place, effect in fields.items():
            value = reply.get(place) if place.partition(".")[0] in present else None
            if value is None:
                continue
            plain = reply.plain(place)
            self.is_unsure |= (
                type(value) is not Const
                and plain is None
                and effect in (*OBJECTIONS, "permission")
                and "Context" not in place
            )
            if place == "continue":
                if plain is False:
                    self.effects["stop"] = value
                    self._decide("block" if effect == "block" else None, place)
            elif effect == "permission":
                self._decide(_PERMISSIONS.get(plain), place)
            elif place == "decision":
                approves = plain == "approve" and self.event.field_for("permission")
                self._decide(effect if plain == "block" else "allow" if approves else None, place)
            elif effect == "continue":
                self.effects["context"] = value
                self._decide("continue" if plain != "" else None, place)
            else:
                self.effects[effect] = value
        self.reason = self.effects.get("reason")
        if "stop" in self.effects and self.decision == "continue":
            self.decision = None

    def _decide(self, decision: Any, because: str) -> None:
        if decision and not self.objects:
            self.decision, self.because = decision, because

    def _read_status(self, hook: Hook, status: int | None, stdout: Output, stderr: Output) -> None:
        if status == 0 and not stdout.writes:
            return
        facts = self.event.facts
        message = concat(write.value for write in stderr.writes)
        failed = status not in (0, 2, None) or bool(stdout.malformed or self.violations or len(stdout.replies) > 1)
        if status == 2 and self.event.exit2 != "ignored":
            words = wording(message).lower()
            if not stdout.writes and any(phrase in words for phrase in facts.get("exit2Unless", ())):
                self.discarded.append("exit 2, since stderr reads like a missing script")
                return
            self.reason = self.reason if self.objects and self.reason else message
            self._decide(self.event.exit2, "status")
        elif failed and status != 2 and hook.fails_closed and facts.get("onFailure", self.event.exit2) != "ignored":
            self.reason = self.reason if self.objects else message
            self._decide(facts.get("onFailure", self.event.exit2), "onFailure")
        elif status not in (0, None) and facts.get("anyFailureBlocks"):
            self.reason = message
            self._decide("block", "status")
        elif status == 2:
            self.discarded.append(f"exit 2, which cannot block {self.event.name}")


def describe_violation(event: Event, violation: Violation) -> str:
    if violation.keyword == "absent":
        return f"{event.name} takes no `{NESTED}`"
    if violation.keyword == "required" and violation.path:
        return f"`{violation.path[-1]}` has no `{violation.expected}`"
    return str(violation)
