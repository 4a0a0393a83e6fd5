"""Library functions that depend on nothing but their arguments, or on nothing but the clock."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import Any

from hooklint.core.source import Span
from hooklint.scripts.domain.origins import Sources, Tag
from hooklint.scripts.domain.process import Arguments
from hooklint.scripts.domain.values import Const, List, Object, Text, Unknown, Value
from hooklint.scripts.interpreter.machine import Machine
from hooklint.scripts.languages.python.built_ins import sleep
from hooklint.scripts.languages.python.known import all_of, computed, computed_from
from hooklint.scripts.languages.python.runtime import FUNCTIONS, METHODS, VARIABLES, Model
from hooklint.scripts.languages.python.subscripts import subscript
from hooklint.scripts.languages.python.values import Native
from hooklint.scripts.library.known import NotKnown

# Their cost is about linear in the size of their arguments. Each has the kind of its result.
_PURE: dict[str | None, str] = {
    "string": """shlex.quote shlex.join textwrap.indent textwrap.shorten textwrap.fill html.escape html.unescape
        urllib.parse.quote urllib.parse.quote_plus urllib.parse.unquote urllib.parse.unquote_plus urllib.parse.urlencode
        unicodedata.normalize unicodedata.category string.capwords""",
    "array": "textwrap.wrap",
    "number": "math.ceil math.floor math.sqrt math.log math.log2 math.log10 math.trunc",
    None: "base64.b64encode base64.urlsafe_b64encode",
}
_MAY_FAIL: dict[str | None, str] = {"array": "shlex.split", None: "base64.b64decode base64.urlsafe_b64decode"}
_OF_THE_MOMENT: dict[str | None, str] = {
    "number": "time.time time.time_ns time.monotonic time.perf_counter",
    "string": "time.strftime time.ctime",
    None: """time.gmtime time.localtime datetime.datetime.now datetime.datetime.utcnow datetime.datetime.today
        datetime.date.today uuid.uuid4 uuid.uuid1""",
}
_CLOCK: Sources = frozenset([Tag.CLOCK])
_URL_PARTS = ("scheme", "netloc", "path", "query", "fragment", "hostname", "username", "password")
_MAX_TEXT = 20_000


def _real(dotted: str, kind: str | None, may_fail: bool) -> Model:
    module, _, name = dotted.rpartition(".")

    def bounded(*values: Any, **keywords: Any) -> Any:
        if sum(len(str(each)) for each in (*values, *keywords.values())) > _MAX_TEXT:
            raise NotKnown
        return getattr(import_module(module), name)(*values, **keywords)

    def run(m: Machine, a: Arguments) -> Value:
        result = computed(m, bounded, a, kind)
        if may_fail and any(isinstance(m.look(leaf), Unknown) for leaf in m.leaves(result)):
            m.risk()
        return result

    return run


def _of_the_moment(kind: str | None) -> Model:
    return lambda m, a: Unknown(_CLOCK, kind, truthy=True)


for _table, _may_fail in ((_PURE, False), (_MAY_FAIL, True)):
    for _kind, _names in _table.items():
        for _name in _names.split():
            FUNCTIONS.add(_name, _real(_name, _kind, _may_fail))
for _kind, _names in _OF_THE_MOMENT.items():
    FUNCTIONS.add(_names, _of_the_moment(_kind))
FUNCTIONS.add("random.random random.randint random.uniform", lambda m, a: Unknown(_CLOCK, "number"))
FUNCTIONS.add(
    "datetime.timedelta datetime.timezone hashlib.md5 hashlib.sha1 hashlib.sha256 hashlib.sha512",
    lambda m, a: m.derive(*all_of(a)),
)
FUNCTIONS.add("time.sleep", sleep)


def _from_string(name: str) -> Callable[[Machine, Span], Value]:
    return lambda m, span: Const(getattr(import_module("string"), name))


for _name in (
    "ascii_letters",
    "ascii_lowercase",
    "ascii_uppercase",
    "digits",
    "hexdigits",
    "punctuation",
    "whitespace",
):
    VARIABLES.add(f"string.{_name}", _from_string(_name))


@FUNCTIONS("textwrap.dedent")
def _dedent(m: Machine, a: Arguments) -> Value:
    """Where the input is not known, the margin is not worth the loss of a text's words."""
    text = a.get(0)
    return (
        text
        if type(text) is Text and text.known is None and not m.host.is_exact
        else _real("textwrap.dedent", "string", False)(m, a)
    )


@FUNCTIONS("random.choice")
def _choose(m: Machine, a: Arguments) -> Value:
    return subscript(m, a.span, a.get(0), Unknown(_CLOCK, "number"))


@FUNCTIONS("urllib.parse.urlparse urllib.parse.urlsplit")
def _parse_url(m: Machine, a: Arguments) -> Value:
    def parts(url: str) -> dict[str, str | None]:
        from urllib.parse import urlsplit

        if ";" in url:  # the two functions differ there
            raise NotKnown
        return {name: getattr(urlsplit(url), name) for name in _URL_PARTS}

    found = m.look(computed(m, parts, a))
    if type(found) is not Object:
        m.risk()
    return Native("url", **found.fields) if type(found) is Object else m.derive(found)


@FUNCTIONS("shlex.shlex")
def _lexer(m: Machine, a: Arguments) -> Value:
    return Native(
        "lexer", **{"<text>": a.get(0, "instream"), "<options>": Object(a.keywords) if not a.values[1:] else Unknown()}
    )


@METHODS("lexer.__iter__")
def _tokens(m: Machine, lexer: Value, a: Arguments) -> Value:
    def split(settings: dict[str, Any]) -> list[str]:
        text, options = settings.pop("<text>"), settings.pop("<options>")
        if (
            type(text) is not str
            or len(text) > _MAX_TEXT
            or settings.keys() - {"whitespace_split", "commenters", "whitespace"}
        ):
            raise NotKnown
        real = import_module("shlex").shlex(text, **options)
        vars(real).update(settings)
        return list(real)

    tokens = computed_from(m, split, a.span, m.look(lexer.state) if type(lexer) is Native else lexer, kind="array")
    if type(m.look(tokens)) is not List:
        m.risk()
    return tokens


@FUNCTIONS("dotenv.load_dotenv")
def _load_variables(m: Machine, a: Arguments) -> Value:
    if m.host.is_exact:
        m.gap(a.span, "variables may come from a .env file")
    return Unknown(kind="boolean")
