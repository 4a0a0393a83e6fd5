"""Analyses one script in a throw-away project."""

from hooklint.engine.targets import Setup, Target, Workspace
from hooklint.project.paths import absolute
from hooklint.scripts.analysis import Analysis, known_text


def hooks_of(project):
    (loaded,) = Workspace(Setup()).projects(Target.at(absolute(project.root)))
    return loaded.hooks


def analyse(project, text, suffix=".sh", world=None, **options):
    analysis = Analysis(hooks_of(project.script(text, suffix, **options))[0], world)
    if analysis.crash:
        raise analysis.crash
    return analysis


def printed(output):
    """The text of a stream; None if a part of it is unknown."""
    texts = [known_text(write.value) for write in output.writes]
    return None if None in texts else "".join(texts)


def results(analysis):
    """The status and stdout of each outcome."""
    return {(outcome.status, printed(outcome.stdout)) for outcome in analysis.outcomes}


def gaps(analysis):
    return [gap.reason for gap in analysis.trace.gaps]
