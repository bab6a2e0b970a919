"""AsciiDoc and reStructuredText as Markdown, line for line, as far as a decision record needs.

Headings, fields, lists, tables, links, code and comments are turned; other markup stays as text.
Nothing is included or evaluated.
"""

import re

from waypost.exchange.adr.vocabulary import role

_FENCE = "`" * 8
_FIELD = re.compile(r":([^\W\d][\w -]{0,40}):(?:\s+(.*)|$)")
_ADOC_BLOCK = re.compile(r"-{4,}|\.{4,}|/{4,}|\+{4,}|`{3}")
_ADOC_NOISE = re.compile(r"\[.*\]|={4,}|\*{4,}|_{4,}|--|\+|'''|<<<|[a-z]+::\S*\[.*\]|:!?[\w-]+!?:")
_ADOC_LINK = re.compile(r"(?:link:|xref:|(?=https?://))([^\s\[]{1,300})\[([^\]]{0,300})\]")
_ADOC_REFERENCE = re.compile(r"<<([^,<>]{1,300}),? ?([^<>]{0,300})>>")
_RST_SHOWN = ("", "list-table", "meta", "code", "code-block", "note", "warning", "important", "admonition")
_RST_RULE = re.compile(r"""([-=~^"'`#*+_.:])\1+""")
_RST_LINK = re.compile(r"(?::[a-z]{1,20}:)?`([^`<]{0,300}?) ?<([^`>]{1,300})>`_{0,2}")
_RST_ROLE = re.compile(r":(?:doc|ref):`([^`]{1,300})`|`([^`]{1,300})`__?")


def tidied(text: str) -> str:
    """Without the long fences and the links with no target that the conversions leave."""
    return re.sub(r"\[([^\[\]]{1,300})\]\(\)", r"\1", text).replace(_FENCE, "```")


def from_asciidoc(lines: list[str]) -> list[str]:
    """The same number of lines, in Markdown."""
    out: list[str] = []
    block = ""
    table: int | None = None  # the line on which the present row began, or -1 between rows
    attributes: dict[str, str] = {}
    for line in map(str.rstrip, lines):
        if block or _ADOC_BLOCK.fullmatch(line) or line.startswith("```"):
            is_comment, is_edge = (block or line)[0] == "/", not block or line == block
            out.append("" if is_comment else _FENCE if is_edge else line)
            block = block if not is_edge else "" if block else "```" if line[0] == "`" else line
            continue
        line = re.sub(r"\{([\w-]{1,40})\}", lambda name: attributes.get(name[1], name[0]), line, count=5)
        line = _ADOC_LINK.sub(lambda link: f"[{link[2] or link[1]}]({link[1]})", line)
        line = _ADOC_REFERENCE.sub(lambda link: f"[{link[2] or link[1]}]({link[1]})", line)
        if re.fullmatch(r"\|={3,}", line):
            table, line = -1 if table is None else None, ""
        elif line.startswith("//"):
            line = ""
        elif table is not None:
            line = re.sub(r"^[\d.+*<>^]*[adehlms]?\|", "|", line)
            if not line or line.count("|") > 1:
                table = -1
            elif table < 0 or (line[0] == "|" and out[table].count("|") == 2 and _is_keyed(out[table])):
                table = len(out)
            else:  # a cell on a line of its own
                out[table], line = f"{out[table]} {line}", ""
        elif heading := re.match(r"(={1,6}) +(.*)", line):
            line = f"{'#' * len(heading[1])} {heading[2]}"
        elif _ADOC_NOISE.fullmatch(line):
            line = ""
        elif field := _FIELD.match(line):
            attributes[field[1]] = (field[2] or "")[:200]
            line = f"{field[1]}: {field[2]}"
        elif item := re.match(r"(\*{1,5}|\.{1,5}) +(.*)", line):
            line = f"{'  ' * (len(item[1]) - 1)}- {item[2]}"
        else:
            line = re.sub(r"::(?= |$)", ":", re.sub(r"^\.(\w.*)", r"**\1**", line.removesuffix(" +")))
        out.append(line)
    return out


def _is_keyed(row: str) -> bool:
    return bool(role(row.split("|")[1]))


def from_rst(lines: list[str]) -> list[str]:
    """The same number of lines, in Markdown."""
    lines = [line.rstrip() for line in lines]
    out: list[str] = []
    styles: list[tuple[str, bool]] = []  # a heading's level is the order in which its style first came
    directive, row_at = "", 0
    for at, line in enumerate(lines):
        below = lines[at + 1] if at + 1 < len(lines) else ""
        directive = "" if line[:1].strip() else directive
        if line.startswith(".. ") or line == "..":
            directive, line = line[3:].partition("::")[0] or "comment", ""
        elif directive == "list-table":
            text = line.lstrip()
            row_at = at if text.startswith("* - ") else row_at
            if text.startswith("- ") and row_at:
                out[row_at] += f" {text[2:]} |"
            line = f"| {text[4:]} |" if row_at == at else ""
        elif directive == "meta":
            line = line.lstrip()
        is_hidden = directive not in _RST_SHOWN
        line = _RST_LINK.sub(lambda link: f"[{link[1] or link[2]}]({link[2]})", line)
        line = _RST_ROLE.sub(lambda link: f"[{link[1] or link[2]}]({link[1] or ''})", line).replace("``", "`")
        if is_hidden or _RST_RULE.fullmatch(lines[at]) or re.fullmatch(r"[-=+]{3}[-=+ ]*", line):
            line = ""
        elif line and line[0] != "|" and _RST_RULE.fullmatch(below) and len(below) >= min(len(line), 3):
            style = below[0], at > 0 and lines[at - 1] == below
            styles += [style] * (style not in styles)
            line = f"{'#' * min(styles.index(style) + 1, 6)} {line.strip()}"
        elif field := _FIELD.match(line):
            line = f"{field[1]}: {field[2] or ''}"
        elif row := re.match(r"([^\W\d]{2,20}) {2,}(\S.*)", line):  # of a simple table
            line = f"| {row[1]} | {row[2]} |"
        else:
            line = re.sub(r"^(\s*)#\. ", r"\g<1>1. ", line).replace("~~~", "")
        out.append(line)
    return out
