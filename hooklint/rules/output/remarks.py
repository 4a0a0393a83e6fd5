"""Tells what a hook has to say from its progress and log lines."""

from __future__ import annotations

from hooklint.rules.helpers.checkers import checkers_in, only_looks
from hooklint.rules.helpers.intent import announces_refusal, is_a_sentence, says
from hooklint.rules.helpers.project_files import looks_of
from hooklint.rules.helpers.sites import Site, has_just_matched, needs_a_match
from hooklint.scripts.analysis import Analysis, FileChange, InstalledRun, Tag, Write, reads, sources_of, wording


def is_for_the_model(analysis: Analysis, write: Write) -> bool:
    text, site = wording(write.value), Site(write.span, write)
    if says(text, "to the model") or says(text, "advice"):
        return True
    is_answer = Tag.JUDGED in site.last_test and needs_a_match(write.cause.learned)
    if is_answer and analysis.event.exit2 == "feedback" and reports_no_work(analysis, write):
        return True
    return has_just_matched(site) and is_sole_product(analysis, write)


def reports_no_work(analysis: Analysis, write: Write) -> bool:
    """A sentence on stdout, on a run that does no work for it to report on."""
    work = (*analysis.trace.every(InstalledRun), *analysis.trace.every(FileChange))
    is_a_text = write.channel == "stdout" and is_a_sentence(write.value)
    return is_a_text and not any(map(Site(write.span, write).allows, work))


def is_sole_product(analysis: Analysis, write: Write) -> bool:
    """A sentence from a hook that would do nothing at all without it."""
    return is_a_sentence(write.value) and _only_talks(analysis) and _is_a_remark(analysis, wording(write.value))


def _only_talks(analysis: Analysis) -> bool:
    if not analysis.is_complete or analysis.trace.every(FileChange) or analysis.can_object_or_ask:
        return False
    if any(each.status or each.verdict.effects or each.verdict.decision for each in analysis.usual):
        return False
    told = sources_of(write.value for each in analysis.usual for write in each.writes)
    asked = {read.span for read in reads(told | analysis.trace.tested, "program")}
    return all(run.span in asked and only_looks(run) for run in analysis.trace.every(InstalledRun))


def is_a_warning(analysis: Analysis, write: Write) -> bool:
    """About the call or the project, and not about a crash, a missing program or the hook's own state."""
    text = wording(write.value)
    if not says(text, "warning") or not _is_a_remark(analysis, text):
        return False
    test = Site(write.span, write).last_test
    if not test.isdisjoint({Tag.FAILURE, Tag.AVAILABLE}) or (says(text, "failure") and not checkers_in(analysis, test)):
        return False
    places = {read.span for read in reads(test, "file")}
    own = {wording(change.path) for change in analysis.trace.every(FileChange)}
    is_of_the_project = any(look.span in places and wording(look.path) not in own for look in looks_of(analysis))
    return is_of_the_project or Tag.JUDGED in test or (Tag.COMMAND in test and not places)


def _is_a_remark(analysis: Analysis, text: str) -> bool:
    """And neither about the hook's own work, nor a refusal, which has its own rule."""
    is_a_refusal = analysis.event.exit2 == "block" and announces_refusal(text)
    return not (is_a_refusal or says(text, "trouble") or says(text, "log line"))
