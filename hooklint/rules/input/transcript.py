"""Scripts that read the transcript as if each line were a message."""

from __future__ import annotations

from collections.abc import Iterator

from hooklint.rules.helpers.evidence import is_of_the_transcript
from hooklint.rules.helpers.intent import has_letters
from hooklint.rules.helpers.sites import text_tests
from hooklint.rules.registry import Problem, family
from hooklint.scripts.analysis import Analysis, FileRead, KeyRead, Value, leaves, reads, wording

rule = family("Input")


@rule("note")
def unknown_transcript_field(analysis: Analysis) -> Iterator[Problem]:
    """A script looks for `role` or `content` at the top of the transcript's lines.

    Each line is an entry with a `type`, such as `user` or `assistant`. Its `role` and `content` are under `message`, so
    the script finds no turn at all. A script that also reads `message` is left alone.

    Bad (.py script on Stop):
        import json, sys
        entries = [json.loads(line) for line in open(json.load(sys.stdin)["transcript_path"])]
        answers = [entry for entry in entries if entry.get("role") == "assistant"]
        print(len(answers), file=open("/tmp/answers", "a"))
    Good:
        import json, sys
        entries = [json.loads(line) for line in open(json.load(sys.stdin)["transcript_path"])]
        answers = [entry for entry in entries if entry.get("type") == "assistant"]
        print(len(answers), file=open("/tmp/answers", "a"))
    """
    shape = analysis.event.bundle.client["transcript"]
    keys = [key for key in analysis.trace.every(KeyRead) if reads(key.holder, "file")]
    opened = {each.span for each in analysis.trace.every(FileRead) if _is_the_transcript(each.path)} if keys else ()
    of_lines = (key for key in keys if any(read.span in opened for read in reads(key.holder, "file")))
    of_entries = [key for key in of_lines if not reads(key.holder, "key")]
    if not of_entries or any(key.name == shape["holder"] for key in keys) or not analysis.is_complete:
        return
    names = {key.name for key in of_entries}
    tests = (test for test in text_tests(analysis) if is_of_the_transcript(test.subject.sources))
    seeks_a_turn = shape["speaker"] in names or any(test.literal.value in shape["speakers"] for test in tests)
    wrong = shape["text"] if shape["kind"] in names else shape["speaker"]  # a `type` makes up for the `role`
    for key in [key for key in of_entries if key.name == wrong and seeks_a_turn][:1]:
        message = f"no turn in the transcript has `{wrong}` at the top of its line, so this is always missing"
        cure = "take `{speaker}` and `{text}` from the line's `{holder}`".format_map(shape)
        yield Problem(key.span, message, cure)


def _is_the_transcript(path: Value) -> bool:
    """And not a file whose name is made from its path."""
    return any(is_of_the_transcript(each.sources) and not has_letters(wording(each)) for each in leaves(path, {}))
