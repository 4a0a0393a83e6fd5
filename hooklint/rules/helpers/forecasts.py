"""Forecasts for the rules, in which each hook's answer to a call is kept with its study."""

from __future__ import annotations

from functools import partial

from hooklint.core.observation import digest
from hooklint.permissions.decision import HookReply
from hooklint.permissions.firing import Selection
from hooklint.permissions.forecast import Forecast
from hooklint.permissions.policy import Policy
from hooklint.permissions.replies import replies_of
from hooklint.rules.registry import Survey
from hooklint.rules.study import Study
from hooklint.scripts.analysis import World


def forecast_for(survey: Survey) -> Forecast:
    return Forecast.of(survey.project, {study.hook: partial(_remembered, study) for study in survey.studies})


def _remembered(study: Study, policy: Policy, selection: Selection, world: World) -> list[HookReply]:
    key = digest(ascii((selection[1:], policy.root, policy.env, world)).encode())
    return study.remember(key, lambda: replies_of(policy, selection, world))
