"""Forecasts for the rules, in which each hook's answer to a call is kept with its study."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from hooklint.core.observation import digest
from hooklint.core.source import Span
from hooklint.permissions.decision import HookReply
from hooklint.permissions.firing import Selection, select
from hooklint.permissions.forecast import Forecast
from hooklint.permissions.policy import Policy
from hooklint.permissions.replies import replies_of
from hooklint.permissions.spellings import ToolCall
from hooklint.rules.helpers.examples import stopped_tools
from hooklint.rules.registry import Survey
from hooklint.rules.study import Study
from hooklint.scripts.analysis import Analysis, World


def forecast_for(survey: Survey) -> Forecast:
    return Forecast.of(survey.project, {study.hook: partial(_remembered, study) for study in survey.studies})


def _remembered(study: Study, policy: Policy, selection: Selection, world: World) -> list[HookReply]:
    key = digest(ascii((selection[1:], policy.root, policy.env, world)).encode())
    return study.remember(key, lambda: replies_of(policy, selection, world))


class Trial:
    """One guard, to be evaluated on calls. Once hooklint cannot foresee an answer, it is not tried again."""

    def __init__(self, forecast: Forecast, study: Study) -> None:
        self.forecast = forecast
        self.study = study
        self.hook = study.hook
        self.tools = study.ask(stopped_tools)
        self.is_unforeseeable = study.ask(_meets_a_limit)

    def refusal(self, call: ToolCall) -> Span | None:
        """Where the hook is sure to stop the call."""
        if self.is_unforeseeable:
            return None
        replies = self.forecast.replies_to(select(self.forecast.policy, self.hook, self.forecast.payload(*call)))
        stops = {each.verdict in ("block", "ask") for each in replies}
        self.is_unforeseeable = len(stops) > 1
        return replies[0].span if stops == {True} else None

    def passes(self, call: ToolCall) -> bool:
        return not self.refusal(call) and not self.is_unforeseeable


def guard_trials(survey: Survey) -> Iterator[Trial]:
    """One for each hook in force that can stop a call."""
    event = survey.project.bundle.call_event
    guards = [each for each in survey.studies if each.hook.event.name == event and each.ask(stopped_tools)]
    if guards:
        forecast = forecast_for(survey)
        in_force = set(forecast.hooks)
        yield from (Trial(forecast, each) for each in guards if each.hook in in_force and not each.hook.is_async)


def _meets_a_limit(analysis: Analysis) -> bool:
    return any(gap.is_limit for gap in analysis.trace.gaps)
