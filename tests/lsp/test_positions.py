import pytest
from lsprotocol.types import Position
from pygls.workspace import PositionCodec

from hooklint.lsp.convert import file_name
from hooklint.lsp.positions import Lines

TEXT = "a\fb\u2028\r\n\U0001f6abc\rd\n"


@pytest.mark.parametrize(
    ("encoding", "offset", "line", "character"),
    [("utf-16", 3, 0, 3), ("utf-16", 7, 1, 2), ("utf-8", 7, 1, 4), ("utf-32", 7, 1, 1), ("utf-16", 9, 2, 0)],
)
def test_offsets_and_positions_agree(encoding, offset, line, character):
    lines = Lines(TEXT, PositionCodec(encoding))
    assert lines.position(offset) == Position(line, character)
    assert lines.offset(Position(line, character)) == offset


def test_a_position_past_an_end_means_that_end():
    lines = Lines(TEXT, PositionCodec())
    assert [lines.offset(Position(0, 99)), lines.offset(Position(9, 0))] == [4, len(TEXT)]


@pytest.mark.parametrize("uri", ["file:///c%3A/Users/me", "file:///c:/Users/me", "file:///C:/Users/me"])
def test_a_drive_is_spelled_as_windows_does(uri):
    assert file_name(uri).replace("\\", "/") == "C:/Users/me"
