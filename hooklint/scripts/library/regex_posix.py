"""Basic and extended regular expressions, as GNU grep, GNU sed and bash's `=~` read them."""

import re

from hooklint.scripts.library.regex_reader import (
    ANY,
    Piece,
    Reader,
    Rejected,
    Untranslatable,
    assertion,
    joined,
    literal,
    repeated,
)

_ASSERTIONS = {"b": r"\b", "<": r"\b(?=\w)", ">": r"\b(?<=\w)", "`": r"\A", "'": r"\Z"}
_REPEATS = {"*": (0, None), "+": (1, None), "?": (0, 1)}


class Fixed(Reader):
    def translate(self) -> str:
        return "".join(map(literal, self.text))


class Extended(Reader):
    mark = ""  # what stands before ( ) { } | + and ? to make them operators
    follows_text = False  # whether the match may have taken a character before this point
    follows_end = False  # whether a `$` may come before this point

    def translate(self) -> str:
        whole = self.alternatives()
        if not self.at_end():
            self.stray_parenthesis()
        return whole.source

    def stray_parenthesis(self) -> None:
        raise Untranslatable  # text to grep and bash, an error to sed

    def skip_misplaced_repeat(self, before: list[Piece]) -> None:
        """grep carries on past a repeat of nothing and takes a stray brace for text, where bash and sed refuse."""
        if not self.sees("*", "+", "?", "{"):
            return
        if "l" not in self.flags:
            raise Rejected("a repeat follows nothing, or its brace is not closed")
        if self.sees("{"):
            if (
                not before
                or before[-1].is_assertion
                or re.match(r"\{[0-9,]*(\}|\\|$)|\{[0-9,]", self.text[self.position :])
            ):
                raise Untranslatable
        elif not self.take_match(r"[*+?](?=[^*+?{|)])" if not before else r"(?<=\^)\+(?=[^*+?{|)])"):
            raise Untranslatable

    def alternatives(self) -> Piece:
        before = (self.follows_text, self.follows_end)
        branches: list[list[Piece]] = []
        took_text = saw_end = False
        while not branches or self.take(self.mark + "|"):
            self.follows_text, self.follows_end = before
            branches.append(self.branch())
            took_text |= self.follows_text
            saw_end |= self.follows_end
        self.follows_text, self.follows_end = took_text, saw_end
        return joined(branches)

    def ends_branch(self) -> bool:
        return self.at_end() or self.sees(self.mark + "|", self.mark + ")")

    def branch(self) -> list[Piece]:
        pieces: list[Piece] = []
        while not self.ends_branch():
            piece = self.atom(pieces)
            if not piece.is_assertion:
                # The C library lets an anchor match beside a newline that the match itself takes.
                self.unsure_of_newlines |= self.follows_end and not piece.source.startswith("(?P<")
                self.follows_text |= not piece.source.startswith("(?P<")
                piece = self.with_repeats(piece)
            pieces.append(piece)
        return pieces

    def with_repeats(self, piece: Piece) -> Piece:
        while bounds := self.repeat():
            if bounds[1] != 1 and re.search(r"\\[AZb]", piece.source):
                raise Untranslatable  # the C library loses assertions when it copies a group
            piece = repeated(piece, *bounds)
        return piece

    def repeat(self) -> tuple[int, int | None] | None:
        for sign, bounds in _REPEATS.items():
            if self.take(sign if sign == "*" else self.mark + sign):
                return bounds
        mark = re.escape(self.mark)
        found = self.take_match(rf"{mark}\{{(?=[0-9,])([0-9]{{0,5}})(,?)([0-9]{{0,5}}){mark}\}}")
        if not found:
            if re.match(rf"{mark}\{{[0-9]{{6}}|{mark}\{{[0-9]*,[0-9]{{6}}", self.text[self.position :]):
                raise Untranslatable
            return None
        least = int(found[1] or 0)
        if not found[2]:
            return least, least
        if found[3] and int(found[3]) < least:
            raise Rejected("a repeat's bounds are the wrong way round")
        return least, int(found[3]) if found[3] else None

    def atom(self, before: list[Piece]) -> Piece:
        self.skip_misplaced_repeat(before)
        if self.take(self.mark + "("):
            return self.group()
        character = self.next("")
        if character == "\\":
            return self.escape()
        if character == "[":
            return self.brackets()
        if character == ".":
            return Piece(r"[^\n]" if "m" in self.flags else ANY)
        if character == "^" and self.is_start_anchor(before):
            self.unsure_of_newlines |= self.follows_text
            return assertion(r"(?:\A|(?<=\n))" if "m" in self.flags else r"\A")
        if character == "$" and self.is_end_anchor():
            self.follows_end = True
            return assertion(r"(?=\n|\Z)" if "m" in self.flags else r"\Z")
        return Piece(literal(character))

    def is_start_anchor(self, before: list[Piece]) -> bool:
        return True

    def is_end_anchor(self) -> bool:
        return True

    def group(self) -> Piece:
        self.group_count += 1
        number = self.group_count
        body = self.alternatives()
        if self.group_count > number and r"\Z|" in body.source:
            raise Untranslatable  # of two branches that tie, the C library fills the groups of the one with no anchor
        if not self.take(self.mark + ")"):
            raise Rejected("a parenthesis is not closed")
        self.closed_groups.add(number)
        return Piece(f"(?P<g{number}>{body.source})", body.can_be_empty, copies=body.copies)

    def escape(self) -> Piece:
        character = self.next("it ends in a backslash")
        if character in _ASSERTIONS:
            return assertion(_ASSERTIONS[character])
        if character in "wWsS":
            return Piece("\\" + character)
        if character in "123456789":
            if int(character) not in self.closed_groups:
                raise Rejected("a back reference has no group")
            if self.mark + "|" in self.text:
                raise Untranslatable  # one to another branch is an error
            return Piece(f"(?P=g{character})", can_be_empty=True)
        if character == "B" or (character.islower() and "i" in self.flags):
            raise Untranslatable  # grep's two matchers disagree about these
        return Piece(literal(character))

    def brackets(self) -> Piece:
        if re.match(r"\^?:[^]]*:\]", self.text[self.position :]):
            raise Untranslatable  # `[:space:]` is a set to bash and an error to grep
        negated = self.take("^")
        members: list[str] = []
        while not members or not self.take("]"):
            member, is_single = self.bracket_member()
            if not is_single and self.sees("-") and not self.sees("-]"):
                raise Rejected("a range starts at a class or at another range")
            members.append(member)
        if negated and "m" in self.flags:
            members.append(r"\n")
        return Piece(f"[{'^' if negated else ''}{''.join(members)}]")

    def bracket_member(self) -> tuple[str, bool]:
        if named := self.named_class():
            return named, False
        low = self.next("a bracket is not closed")
        if self.sees("-]") or not self.take("-"):
            return literal(low), True
        if self.sees("[:", "[.", "[="):
            raise Untranslatable
        high = self.next("a bracket is not closed")
        member = self.collated_range(low, high)
        if low > high:
            if low.isalpha() and high.isalpha() and low.islower() != high.islower():
                raise Untranslatable  # `[a-Z]` is in order in many locales
            raise Rejected("a range is the wrong way round")
        return member, False


class Basic(Extended):
    mark = "\\"

    def stray_parenthesis(self) -> None:
        raise Rejected("a parenthesis is not opened")

    def with_repeats(self, piece: Piece) -> Piece:
        if re.match(r"(\*|\\[+?]|\\\{[^}]*\})+(\*|\\\{)", self.text[self.position :]):
            raise Untranslatable  # a second repeat is an error to sed alone
        return super().with_repeats(piece)

    def skip_misplaced_repeat(self, before: list[Piece]) -> None:
        is_text = not before or (len(before) == 1 and self.text[self.position - 1] == "^")
        if self.sees("\\+", "\\?", "\\{") or (self.sees("*") and not is_text):
            raise Untranslatable  # grep and sed differ

    def is_start_anchor(self, before: list[Piece]) -> bool:
        return not before

    def is_end_anchor(self) -> bool:
        if self.sees(")", "|"):
            raise Untranslatable  # grep's two matchers disagree
        return self.ends_branch()
