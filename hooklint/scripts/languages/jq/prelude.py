"""The names that jq defines, and the functions that are simplest to model in jq itself."""

# Each is a definition without its `def`, and may use only what every version means the same by.
_DEFINITIONS = r"""
    select(f): if f then . else empty end
    map(f): [.[] | f]
    not: if . then false else true end
    error(f): f | error
    values: select(. != null)
    nulls: select(. == null)
    booleans: select(type == "boolean")
    numbers: select(type == "number")
    strings: select(type == "string")
    arrays: select(type == "array")
    objects: select(type == "object")
    iterables: select(type | . == "array" or . == "object")
    scalars: select(type | . != "array" and . != "object")
    recurse: recurse(.[]?)
    recurse(f): ., (f | recurse(f))
    until(test; next): if test then . else (next | until(test; next)) end
    first: .[0]
    last: .[-1]
    nth(n): .[n]
    first(f): limit(1; f)
    isempty(f): [first(f)] | length == 0
    any: any(.[]; .)
    any(f): any(.[]; f)
    all: all(.[]; .)
    all(f): all(.[]; f)
    all(source; f): any(source; f | not) | not
    IN(choices): . as $wanted | any(choices; . == $wanted)
    in(holder): . as $key | holder | has($key)
    inside(whole): . as $part | whole | contains($part)
    range(end_): range(0; end_)
    with_entries(f): to_entries | map(f) | from_entries
    map_values(f): .[] |= f
    sort_by(f): _sort_by(map([f]))
    group_by(f): _group_by(map([f]))
    unique_by(f): [group_by(f)[] | .[0]]
    unique: unique_by(.)
    min: sort | first
    max: sort | last
    min_by(f): sort_by(f) | first
    max_by(f): sort_by(f) | last
    flatten: flatten(1000000)
    test(re): test(re; null)
    match(re): match(re; null)
    match(re; flags): _matches(re; flags)[]
    capture(re): capture(re; null)
    capture(re; flags): match(re; flags) | _captures
    scan(re): match(re; "g") | if .captures == [] then .string else [.captures[].string] end
    splits(re): splits(re; null)
    splits(re; flags): split(re; flags)[]
    sub(re; text): sub(re; text; "")
    gsub(re; text): sub(re; text; "g")
    gsub(re; text; flags): sub(re; text; flags + "g")
    halt_error: halt_error(5)
    todate: todateiso8601
    fromdate: fromdateiso8601
    env: $ENV
    @text: tostring
    @json: tojson
"""


def _signature(definition: str) -> tuple[str, int]:
    name, _, parameters = definition.partition(":")[0].partition("(")
    return name, parameters.count(";") + 1 if parameters else 0


DEFINITIONS = {_signature(line.strip()): line.strip() + ";" for line in _DEFINITIONS.strip().splitlines()}

# What every version from 1.6 to 1.8 defines, by the number of arguments, besides the definitions above.
_EVERYWHERE = {
    0: """acos acosh add ascii_downcase ascii_upcase asin asinh atan atanh builtins cbrt ceil combinations cos cosh
        debug empty erf erfc error exp exp10 exp2 explode expm1 fabs finites floor frexp from_entries fromdateiso8601
        fromjson gamma get_jq_origin get_prog_origin get_search_list gmtime halt implode infinite input input_filename
        input_line_number inputs isfinite isinfinite isnan isnormal j0 j1 keys keys_unsorted length lgamma lgamma_r
        localtime log log10 log1p log2 logb mktime modf modulemeta nan nearbyint normals now paths reverse rint round
        significand sin sinh sort sqrt stderr tan tanh tgamma to_entries todateiso8601 tojson tonumber tostream
        tostring transpose trunc type utf8bytelength y0 y1""",
    1: """INDEX bsearch combinations contains del delpaths endswith flatten format fromstream getpath halt_error has
        index indices join last ltrimstr path paths repeat rindex rtrimstr split startswith strflocaltime strftime
        strptime truncate_stream walk""",
    2: """IN INDEX JOIN any atan2 copysign drem fdim fmax fmin fmod hypot jn ldexp limit nextafter nexttoward nth pow
        range recurse remainder scalb scalbln setpath split test while yn""",
    3: "JOIN fma range sub",
    4: "JOIN",
}
_SOMEWHERE = {
    0: """abs have_decnum have_literal_numbers leaf_paths ltrim pow10 recurse_down rtrim scalars_or_empty toboolean
        trim""",
    1: "add debug pick trimstr",
    2: "scan skip",
}


def is_everywhere(name: str, count: int) -> bool:
    return (name, count) in DEFINITIONS or name in _EVERYWHERE.get(count, "").split()


def is_somewhere(name: str, count: int) -> bool:
    """jq's own helpers begin with an underscore."""
    return name.startswith("_") or name in _SOMEWHERE.get(count, "").split()
