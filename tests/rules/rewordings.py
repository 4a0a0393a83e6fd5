"""Changes to a script that leave its behaviour as it is. Each gives the new files, or None where it does not apply."""

import ast
import re
from pathlib import PurePosixPath

from hooklint.scripts.library.syntax import parse_tree

# Every word that a search of the text could mistake for a fact.
NOISE = (
    "Warning, non-blocking: would be blocked, deny, usage, not found. stop_hook_active tool_input user tool_use "
    "chmod readable await BASH_VERSION relative exit 2 export INPUT=1 sys.stdout $? cd /tmp"
)
MARKS = {".sh": "#", ".py": "#", ".js": "//", ".mjs": "//", ".cjs": "//", ".ts": "//"}
PADDING = {".sh": "idle_{0}=unused\n", ".py": "idle_{0} = len('unused')\n"}


def _split_header(text):
    header = re.match(r"(?:#!.*\n)?(?:#.*\n)*(?:from __future__.*\n)?", text)[0]
    return header, text[len(header) :]


def _statement_lines(name, text):
    """The numbers, from 0, of lines before which a comment can stand."""
    lines = text.splitlines()
    if name.endswith(".py"):
        nodes = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.stmt)]
        return {node.lineno - 1 for node in nodes if not lines[node.lineno - 1][: node.col_offset].strip()}
    if "<<" in text.replace("<<<", "") or any(line.count(quote) % 2 for line in lines for quote in "'\"`"):
        return set()
    return {number for number in range(1, len(lines)) if not lines[number - 1].endswith("\\")}


def commented(name, text):
    comment, places = f"{MARKS[PurePosixPath(name).suffix]} {NOISE}\n", _statement_lines(name, text)
    lines = text.splitlines(keepends=True)
    return {name: "".join((comment if at in places else "") + line for at, line in enumerate(lines)) + "\n" + comment}


def with_docstrings(name, text):
    if not name.endswith(".py"):
        return None
    tree = ast.parse(text)
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            node.body.insert(0, ast.Expr(ast.Constant(NOISE * 3)))
    return {name: _split_header(text)[0] + ast.unparse(tree) + "\n"}


def padded(name, text):
    line = PADDING.get(PurePosixPath(name).suffix, "const idle_{0} = String('unused');\n")
    header, body = _split_header(text)
    return {name: header + "".join(map(line.format, range(300))) + body}


def _own_names(name, text):
    """Variables and functions whose every mention is a plain name."""
    if name.endswith(".sh"):
        if "<<" in text.replace("<<<", ""):
            return []
        names = set(re.findall(r"(?m)^\s*(?:local )?([a-z_]{3,})=", text)) - set(re.findall(r"export (\w+)", text))
        uses = {each: list(re.finditer(rf"(?<![\w.-]){each}\b", text)) for each in names}
        plain = r"(?:\$\{?[#!]?|^\s*(?:local )?)$"
        return [
            found.span()
            for each, mentions in uses.items()
            if "--arg" not in text
            and all(re.search(plain, text[: use.start()].rpartition("\n")[2]) for use in mentions)
            for found in mentions
        ]
    grammar = "python" if name.endswith(".py") else "typescript" if name.endswith(".ts") else "javascript"
    pending, identifiers, declared, fixed = [parse_tree(grammar, text)], [], set(), set()
    while pending:
        node = pending.pop()
        pending += node.children
        word, parent = text[node.start_byte : node.end_byte], node.parent
        if node.type == "identifier":
            identifiers.append(node)
            is_declared = node in (parent.child_by_field_name("name"), parent.child_by_field_name("left"))
            if is_declared and parent.type in ("variable_declarator", "assignment", "function_declaration"):
                declared.add(word)
            is_attribute = node == parent.child_by_field_name("attribute")
            if is_attribute or parent.type in ("keyword_argument", "dotted_name", "import_specifier"):
                fixed.add(word)
        elif node.type.startswith("shorthand_property"):
            fixed.add(word)
    names = set() if re.search(r"\bclass\b|\bexport\b", text) else declared - fixed
    return [node.byte_range for node in identifiers if text[node.start_byte : node.end_byte] in names]


def renamed(name, text):
    new = {}
    for start, end in sorted(_own_names(name, text), reverse=True):
        text = text[:start] + new.setdefault(text[start:end], f"v{len(new)}") + text[end:]
    return {name: text} if new else None


def in_a_library(name, text):
    if re.search(r"__name__|require\.main|import\.meta|BASH_SOURCE|\$0", text):
        return None
    path, (header, body) = PurePosixPath(name), _split_header(text)
    loaders = {".sh": '. "$(dirname "$0")/moved.sh"', ".py": "import moved", ".mjs": 'import "./moved.mjs";'}
    loader = loaders.get(path.suffix, f'require("./moved{path.suffix}");' if "import " not in text else None)
    return loader and {name: f"{header}{loader}\n", str(path.with_stem("moved")): body}


REWORDINGS = (commented, with_docstrings, padded, renamed, in_a_library)
