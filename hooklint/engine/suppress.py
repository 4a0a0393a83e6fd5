"""Suppression by comment and by option."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hooklint.core.source import Source, Span
from hooklint.core.text import code, suggestion
from hooklint.engine.inspection import Inspection, Located, enabled_rules
from hooklint.engine.targets import Target
from hooklint.project.options import Options, Suppression
from hooklint.rules import RULES
from hooklint.rules.registry import Problem

_COMMENT = r"(?:#|//)[ \t]*hooklint:[ \t]*ignore(-file)?\[([^]\n]*)\]"
_UNUSED = "unused-suppression"


class Comment(NamedTuple):
    rule: str
    span: Span
    start: int  # the stretch of the file that it covers
    end: int


def _comments(source: Source) -> Iterator[Comment]:
    for found in re.finditer(_COMMENT, source.text) if "hooklint:" in source.text else ():
        line = Span(source, *found.span()).line
        if not source.path.endswith((".json", ".md")) and _is_quoted(line, found.start()):
            continue
        start, end = line.start, line.end
        if found[1]:
            start, end = 0, len(source.text)
        elif found.start() == line.start + len(line.indent):
            end = _end_of_statement(source.text, line.end)
        for name in re.finditer(r"[^\s,]+", found[2]):
            yield Comment(name[0], Span(source, found.start(2) + name.start(), found.start(2) + name.end()), start, end)


def _is_quoted(line: Span, position: int) -> bool:
    strings = re.compile(r"""#.*|(?<!:)//.*|("(?:\\.|[^"\\])*"|'[^']*')""").finditer(
        line.source.text, line.start, line.end
    )
    return any(each.start(1) < position < each.end(1) for each in strings)


def _end_of_statement(text: str, position: int) -> int:
    """The end of the next line of code, with the here-document, brackets or quotes that it opens."""
    comments = re.compile(r"(?:\s*(?:#|//).*)*\s*").match(text, position)
    depth, delimiter = 0, ""
    tokens = (
        r"""<<-? *["']?(\w+)["']?|"(?:\\.|[^"\\])*"|'[^']*'|\\\r?\n|[][()\n]|\{(?!\s*\n)|(?<=[(=:] )\{|(?<=\()\{|\}"""
    )
    for token in re.compile(tokens).finditer(text, comments.end() if comments else position):
        delimiter = token[1] or delimiter
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if token[0] == "\n" and depth <= 0:
            closing = delimiter and re.compile(rf"(?m)^[ \t]*{delimiter}\s*$").search(text, token.end())
            return closing.end() if closing else token.start()
    return len(text)


def _candidates(options: Options, located: Located) -> list[Suppression]:
    """The quick tests, since every entry is held against every finding."""
    if not options.suppress:
        return []
    rule, text, commands = located.rule.name, located.span.text, "\0".join(hook.summary for hook in located.hooks)
    return [
        entry
        for entry in options.suppress
        if (entry.text or "") in text and (entry.command or "") in commands and entry.rule == rule
    ]


def _matches(entry: Suppression, options: Options, located: Located) -> bool:
    paths = [located.span.source.path, *(hook.document.source.path for hook in located.hooks)]
    hooks = [
        hook
        for hook in located.hooks
        if entry.event in (None, hook.event.name) and (entry.command or "") in hook.summary
    ]
    is_meant = hooks or (entry.event is None and entry.command is None)
    if not located.hooks and entry.event and entry.command is None:  # the finding is about the event's own key
        is_meant = entry.event in located.span.text
    return bool(is_meant) and any(options.covers((entry.file,), path) for path in paths)


class Suppressor:
    """Several projects may share a script, so a comment is unused only if it silences nothing in any of them."""

    def __init__(self, inspections: list[Inspection]) -> None:
        self.comments: dict[str, tuple[Inspection, list[Comment]]] = {}
        for inspection in inspections:
            documents = (each.document.source for each in inspection.project.contents if each.document.is_frontmatter)
            scripts = (each.source for study in inspection.studies.values() for each in study.outline.scripts.values())
            for source in (*documents, *scripts):
                if source.path not in self.comments:
                    self.comments[source.path] = inspection, list(_comments(source))
        self.used: set[Comment | Suppression] = set()
        self.count = 0

    def keeps(self, located: Located) -> bool:
        options, path, name = located.project.options, located.span.source.path, located.rule.name
        ignored = (pattern for pattern, rules in options.per_file_ignores.items() if name in rules)
        if options.excludes(path) or any(options.covers((pattern,), path) for pattern in ignored):
            return False
        comments = self.comments.get(path, (None, []))[1]
        silencers: list[Comment | Suppression] = [
            *(each for each in comments if each.rule == name and each.start <= located.span.start <= each.end),
            *(entry for entry in _candidates(options, located) if _matches(entry, options, located)),
        ]
        self.used.update(silencers)
        self.count += bool(silencers)
        return not silencers

    def unused(self, inspections: Iterable[Inspection], checked: Target) -> Iterator[Located]:
        """A suppression for files beyond those `checked` may still be needed."""
        for inspection, comments in self.comments.values():
            for comment in comments:
                if comment not in self.used:
                    yield from _unused(inspection, comment.rule, comment.span)
        by_file = {each.project.options.source: each for each in inspections}
        for source, inspection in by_file.items():
            options = inspection.project.options
            position = 0
            for entry in options.suppress if source and checked.covers(options.folder) else ():
                assert source
                header = Span(source, position, len(source.text)).find("suppress]]")
                span = header.line if header.text == "suppress]]" else source.whole.find(entry.rule)
                position = span.end
                if entry not in self.used:
                    yield from _unused(inspection, entry.rule, span, entry.event)


def _unused(inspection: Inspection, rule: str, span: Span, event: str | None = None) -> Iterator[Located]:
    enabled = [each.name for each in enabled_rules(inspection.project.options)]
    if _UNUSED in enabled and (rule in enabled or rule not in RULES):
        message = f"nothing here needs {code(rule)} silenced" if rule in RULES else f"there is no rule {code(rule)}"
        cure = "remove the suppression" if rule in RULES else f"mend the name{suggestion(rule, RULES)}"
        if event and event not in (events := inspection.project.bundle.events):
            message, cure = f"there is no event {code(event)}", f"mend the name{suggestion(event, events)}"
        yield Located(inspection.project, RULES[_UNUSED], Problem(span, message, cure))
