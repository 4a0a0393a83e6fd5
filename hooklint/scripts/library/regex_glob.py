"""Wildcard patterns: bash's, with extglob, and those of Python's `fnmatch`."""

from hooklint.scripts.library.regex_reader import (
    ANY,
    Piece,
    Reader,
    Rejected,
    Untranslatable,
    joined,
    literal,
    repeated,
)

_STAR = Piece(f"{ANY}*", can_be_empty=True)
_LISTS = {"@(": (1, 1), "?(": (0, 1), "*(": (0, None), "+(": (1, None)}


class Glob(Reader):
    def translate(self) -> str:
        try:
            return joined([self.sequence(until=())]).source
        except Rejected:
            raise Untranslatable from None  # bash refuses no pattern, but its versions read broken ones differently

    def sequence(self, until: tuple[str, ...]) -> list[Piece]:
        pieces = []
        while not self.at_end() and not self.sees(*until):
            if self.sees("!(") or (until and self.sees("(")):
                raise Untranslatable
            listed = self.pattern_list()
            if listed and listed.can_be_empty and _STAR in pieces:
                raise Untranslatable  # after a star, bash does not always try a list against the empty text
            pieces.append(listed or self.atom())
        return pieces

    def pattern_list(self) -> Piece | None:
        for opening, bounds in _LISTS.items():
            if self.take(opening):
                branches = [self.sequence(until=("|", ")"))]
                while self.next("a list is not closed") == "|":
                    branches.append(self.sequence(until=("|", ")")))
                return repeated(joined(branches), *bounds)
        return None

    def atom(self) -> Piece:
        if self.take("*"):
            return _STAR
        if self.take("?"):
            return Piece(ANY)
        if "]" in self.text[self.position :] and self.take("["):
            return self.brackets()
        return Piece(literal(self.character()))

    def character(self) -> str:
        self.take("\\")
        return self.next("it ends early")

    def brackets(self) -> Piece:
        negated = self.take("!") or self.take("^")
        members: list[str] = []
        while not members or not self.take("]"):
            if named := self.named_class():
                members.append(named)
                continue
            low = self.character()
            if self.sees("-]") or not self.take("-"):
                members.append(literal(low))
                continue
            high = self.character()
            if low > high or high == "[":
                raise Untranslatable
            members.append(self.collated_range(low, high))
        return Piece(f"[{'^' if negated else ''}{''.join(members)}]")


class Fnmatch(Reader):
    def translate(self) -> str:
        parts = []
        while not self.at_end():
            if self.take_match(r"\*+"):
                parts.append(_STAR.source)
            elif self.take("?"):
                parts.append(ANY)
            elif found := self.take_match(r"\[(!?+)(\]?+[^]]*)\]"):
                parts.append(self.brackets(negated=bool(found[1]), listed=found[2]))
            else:
                parts.append(literal(self.next("")))
        return "".join(parts)

    def brackets(self, negated: bool, listed: str) -> str:
        members = []
        while listed:
            if len(listed) >= 3 and listed[1] == "-":
                if listed[0] > listed[2]:
                    raise Untranslatable  # an error before Python 3.10.5
                members.append(f"{literal(listed[0])}-{literal(listed[2])}")
                listed = listed[3:]
            else:
                members.append(literal(listed[0]))
                listed = listed[1:]
        return f"[{'^' if negated else ''}{''.join(members)}]"
