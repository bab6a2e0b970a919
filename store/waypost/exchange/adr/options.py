"""The options that a record weighed: which was chosen, and which were turned down and why."""

import re
from dataclasses import dataclass, field, replace
from itertools import takewhile

from waypost import limits
from waypost.exchange.adr import vocabulary as words
from waypost.exchange.adr.sections import Line, Section, cells, unmarked
from waypost.exchange.adr.vocabulary import pattern, plain

_CHOSEN = re.compile(
    r"(?:choo?sen option|opci[oó]n (?:elegida|escogida|seleccionada)|op[cç][aã]o escolhida|gewählte option"
    r"|(?:option|solution) (?:choisie|retenue)|选[择定]的?(?:方案|选项)(?=\s*[:：])|(?:選択"
    r"|採用)した(?:選択肢|案)(?=\s*[:：]))"
    r"[\s*_:：]*+(?:[\"“„«「](.+?)[\"”“»」]"
    r"|(?!- )(.+?)(?:,? \**(?:because|porque|weil|car|parce que)\b|[，。]|\.\s|\.?$))",
    re.I | re.M,
)
_ORDINAL = re.compile(
    r"\W{0,4}(?:(?:option|alternative|alternativa|opci[oó]n|op[cç][aã]o|variante|solution) (?:n[°º] ?)?"
    r"|(?:方案|选项|選択肢|代替案|案) ?)"
    r"#?(\d{1,2}|[a-z一二三四五])(?![a-z\d])[\s:：.)–—-]*",
    re.I,
)
_LETTER = re.compile(r"([A-H])(?:[:)]| [-–—]) ")
_BARE_NUMBER = re.compile(r"\W*(\d{1,2})(?:[.)](?!\d)|\W*$)")
_AGAINST = re.compile(
    r"\W*(?:bad|cons?|contras?|rejected|why (?:not|rejected)(?: chosen)?|reason for rejection"
    r"|malo|ruim|mauvais"
    r"|schlecht|desventajas|desvantagens|nachteile|inconvénients|por ?qu[eê] (?:foi |fue )?re[jc]\w+"
    r"|warum abgelehnt|缺点|デメリット|欠点|却下理由|不採用理由)\b\s*[,.:：]?\s*"
    r"(?:(?:because|porque|weil|parce que|car)\s+)?(.*)",
    re.I,
)
_TAKEN = pattern(
    r"(?:[(\[]|[-–—] ) ?(?:chosen|selected|accepted|adopted|recommended|preferred|elegid[ao]"
    "|seleccionad[ao]|escolhid[ao]|adotad[ao]|gewählt|retenue?|choisie?|採用|已?采[用纳]|选定|推荐)|[✅✔✓⭐★]"
)
_REFUSED = pattern(
    r"\b(?:rejected|not chosen|descartad[ao]|rechazad[ao]|rejeitad[ao]|verworfen|abgelehnt|rejetée?)\b"
    "|不採用|却下|不采[用纳]|否决"
)
# A question or an aspect of the comparison is not something that could have been chosen.
_NO_OPTION = pattern(
    r"(?:how|why|what|which|when|where|who|cómo|por ?qué|wie|warum|pourquoi|comment)\b.*|.*\?"
    r"|(?:\w+ )?(?:comparison|comparativ[ao]|comparación|comparação|comparaison|vergleich"
    r"|summary|resumen|resumo"
    r"|zusammenfassung|criteria|criterios|trade-?offs?)\b.*|.*(?:比較(?:表|分析)?|トレードオフ"
    r"|比较|对比|总结|まとめ)"
    r"|(?:\w+ )?(?:overview|notes?|analysis|evaluation|matrix|discussion|references|assumptions|questions)"
    r"|pros?|cons?|contras?|(?:dis)?advantages|(?:des)?ventajas|(?:des)?vantagens|vorteile"
    r"|nachteile|avantages"
    r"|approach|(?:\w+ )?examples?"
    r"|inconvénients|description|descripción|descrição|beschreibung|[优缺]点|デ?メリット"
    r"|none\b.*|n/a|tbd|ninguna|nenhuma|keine|aucune|なし|无|[^\w]*|\[.*\]|\{.*\}"
)
_LEADS_TO_REASONS = re.compile(r"\bfollowing (reasons|limitations|drawbacks|problems|criteria)\b", re.I)
_AFTER_NAME = re.compile(r"(?: ?: |：| (?:--?|[–—]) |(?<=[a-z]{3})\. (?=[A-Z]))(?![^`]*`[^`]*$)")
_OPTION_COLUMN = pattern(r"(?:option|alternativ|opción|opção|approach|solution)\w*|.*(?:方案|选项|選択肢|案)")
_CONTRAST = pattern(
    r"\b(?:over|instead|rather|not|vs|en lugar|en vez|em vez|statt|plutôt|au lieu)\b|[.。\n]\s"
)
_LONGEST_NAME = 80


@dataclass
class _Option:
    name: str
    said: list[str] = field(default_factory=list)
    ordinal: str = ""
    stands_out: bool = False


def weigh(sections: list[Section], title: str, outcome: str) -> tuple[str, list[list[str]], str]:
    """The chosen option, if named, an [option, why not] pair for each rejected, and any left unsorted."""
    weighed = next((_options(s.whole or s.following) for s in sections if s.role == words.WEIGHED), [])
    kinds = (words.OPTIONS, words.ALTERNATIVES, words.REJECTED)
    lists = [(s.role, found) for s in sections if s.role in kinds and (found := _options(s.whole))]
    lists = lists or [(words.OPTIONS, found) for found in [weighed or _numbered(sections)] if found]
    outcome = unmarked(outcome[:5000])
    named = _CHOSEN.search(outcome)
    chosen = (named[1] or named[2]).replace("**", "").strip(" *_") if named else ""
    is_numbered = bool(_ORDINAL.match(chosen) or _BARE_NUMBER.match(chosen))
    name = "" if is_numbered else chosen  # a number alone says nothing in a title
    gist = [_CONTRAST.split(plain(text))[0] for text in (title, chosen, outcome)]
    # Beside a list of the rejected, "Alternatives" are all that were weighed.
    others = "" if any(role == words.REJECTED for role, _ in lists) else words.ALTERNATIVES
    rejected: dict[str, str] = {}
    unsorted: list[str] = []
    for role, options in lists:
        limits.few([option.name for option in (*options, *weighed[len(options) :])], "options")
        taken = [one for one in [_match(chosen, options)] if one] or list(filter(_is_marked, options))
        if taken and is_numbered:  # a later list may number them otherwise
            chosen, is_numbered = taken[0].name, False
            name = chosen if len(chosen) <= _LONGEST_NAME else ""
        taken += _opening_names(gist[2], options)  # the decision may go against what was recommended
        is_exact = any(_words(one.name) == _words(chosen) for one in taken)  # else it may have chosen two
        for option in (one for one in options if one not in taken):
            # Under a plain "Options", one of them was chosen. To call that one rejected would mislead.
            is_other = is_exact or ((taken or role == others) and not _is_echoed(option, gist))
            is_refused = _REFUSED.search(plain(option.name)) or _REFUSED.match(
                plain("".join(option.said[:1]))
            )
            is_prose = len(options) == 1 and len(option.name) > _LONGEST_NAME
            if (is_other and (taken or not is_prose)) or role == words.REJECTED or is_refused:
                same = [one for one in weighed if one.ordinal == option.ordinal and one.ordinal.isalpha()]
                against = _against(option, _match(option.name, weighed) or next(iter(same), None))
                rejected[option.name] = rejected.get(option.name) or against
            else:
                unsorted.append(option.name)
    limits.few(list(rejected), "options")
    unsorted = [name for name in unsorted if name not in rejected]
    return name, [list(pair) for pair in rejected.items()], "; ".join(unsorted)


def is_one(section: Section) -> bool:
    """Whether its heading is that of a numbered option."""
    return bool(_ORDINAL.match(unmarked(section.heading[:200])))


def _numbered(sections: list[Section]) -> list[_Option]:
    """The options of a record that gives each a heading such as "Option 2", under no common one."""
    lines = (
        line for one in filter(is_one, sections) for line in (Line(0, one.heading, level=one.level), *one.own)
    )
    found = _options([replace(line, number=place) for place, line in enumerate(lines)])
    return found if len({one.ordinal for one in found}) == len(found) > 1 else []


def _opening_names(sentence: str, options: list[_Option]) -> list[_Option]:
    """The one option that the decision's first sentence names by its number, or by how its name starts."""
    numbers = {found[1] for found in _ORDINAL.finditer(sentence)}
    start = _words(sentence)
    named = [one for one in options if one.ordinal in numbers or _words(one.name).startswith(start)]
    return named if len(named) == 1 and not _REFUSED.search(sentence) else []


def _is_marked(option: _Option) -> bool:
    return option.stands_out or bool(_TAKEN.search(plain(option.name)))


def _is_echoed(option: _Option, gist: list[str]) -> bool:
    """Whether the title or the decision's first sentence names it, by its number or by most of its words."""
    numbers = [found[1] for text in gist for found in _ORDINAL.finditer(text)]
    own = {word for word in _words(option.name.partition("(")[0]).split() if len(word) > 1}
    said = _words(" ".join(gist))
    shared = [word for word in own if (f" {word} " if word.isascii() else word) in said]
    return option.ordinal in numbers or len(shared) > 0.6 * len(own)


def _options(lines: list[Line]) -> list[_Option]:
    lines = _unwrapped([line for line in lines if line.content and not (line.code or line.rule)])
    if lines and not (lines[0].level or lines[0].is_item) and _LEADS_TO_REASONS.search(lines[0].content):
        return []
    numbered = [line for line in lines if _ORDINAL.match(unmarked(line.content[:200])) and not line.indent]
    level = min((line.level for line in lines if line.level and _is_real(line.content)), default=0)
    indent = min((line.indent for line in lines if line.is_item), default=0)
    heads = (
        [line for line in numbered if line.level]
        or [line for line in lines if line.level and line.level == level]
        or [line for line in numbered if line.is_item or line.content.startswith("*")]
        or [line for line in lines if not line.is_item and re.fullmatch(r"\*\*[^*]+\*\*:?", line.content)]
        or [line for line in lines if line.is_item and line.indent <= indent + 1]
    )
    if rows := _rows(lines) if not numbered else []:
        return rows
    if not heads or (not level and any(line.level for line in lines) and not numbered):
        return []
    starts = {line.number for line in heads}
    found: list[_Option] = []
    for line in lines:
        text = unmarked(line.content[: limits.CRITERION])
        if line.number in starts:
            number = _ORDINAL.match(text) or _LETTER.match(text)
            marks = "".join(re.findall("[✅✔✓⭐★]", number[0])) if number else ""
            text = marks + (text[number.end() :] or text) if number else re.sub(r"^\d{1,2}[.)] ", "", text)
            name, *rest = [text] if line.level else _AFTER_NAME.split(text, maxsplit=1)
            found.append(
                _Option(name.rstrip(": "), rest, number[1].lower() if number else str(len(found) + 1))
            )
        elif line.level and line.level <= heads[0].level:
            found.append(_Option(""))  # what follows belongs to no option
        elif found:
            found[-1].said.append(f"{text}:" if line.level else text)
    found = [option for option in found if _is_real(option.name)]
    is_labels = len({option.name for option in found}) < len(found) and not numbered
    return [] if is_labels else found


def _unwrapped(lines: list[Line]) -> list[Line]:
    """With each line that goes on with an item's sentence joined to that item."""
    found: list[Line] = []
    for before, line in zip([Line(0, ""), *lines], lines, strict=False):
        follows = found and found[-1].is_item and line.number == before.number + 1
        is_open = not (before.content.endswith(("*", ":", ".")) or line.content.startswith(("*", "|")))
        if (
            follows
            and is_open
            and not (line.is_item or line.level)
            and len(found[-1].text) < limits.CRITERION
        ):
            found[-1] = replace(found[-1], text=f"{found[-1].text.rstrip()} {line.content}")
        else:
            found.append(line)
    return found


def _is_real(name: str) -> bool:
    is_part = words.role(name) and len(name.partition(":")[0].split()) <= 4
    return not (is_part or _NO_OPTION.fullmatch(plain(name[:200])))


def _rows(lines: list[Line]) -> list[_Option]:
    """The options of a table that has a row for each."""
    table = [(row, line) for line in lines if (row := cells(line))]
    head = table[0][0] if table else [""]
    if not (_OPTION_COLUMN.fullmatch(plain(head[0])) or any(map(_AGAINST.match, head[1:]))):
        return []
    rows = list(takewhile(lambda row: len(row[0]) == len(head) and row[0] != head, table[1:]))
    bold = [line for _, line in rows if line.text.lstrip("| ").startswith("**")]
    found = []
    for (name, *rest), line in rows:
        said = [f"{label}: {cell.replace('<br>', ' ')}" for label, cell in zip(head[1:], rest, strict=True)]
        is_ruled = any(_TAKEN.match("(" + plain(cell).lstrip("✅✔✓⭐★ ")) for cell in rest[-1:])
        found.append(_Option(name, said, stands_out=is_ruled or (len(rows) > 1 and bold == [line])))
    return [option for option in found if _is_real(option.name)]


def _match(name: str, among: list[_Option]) -> _Option | None:
    if number := _ORDINAL.match(name) or _BARE_NUMBER.match(name):
        return next((option for option in among if option.ordinal == number[1].lower()), None)
    wanted = _words(name)
    same = [option for option in among if _words(option.name) == wanted]
    near = [option for option in among if wanted in _words(option.name) or _words(option.name) in wanted]
    return same[0] if same else near[0] if len(near) == 1 else None


def _words(text: str) -> str:
    return " " + " ".join(re.findall(r"[a-z\d+#]+|[^\W_a-z]+", plain(text))) + " "


def _against(option: _Option, weighed: _Option | None) -> str:
    """What the record holds against the option, or else all that it says of it."""
    faults = []
    is_listing = False  # under a label such as "Cons:"
    for text in option.said + (weighed.said if weighed and weighed is not option else []):
        found = _AGAINST.match(text) or re.match(r"[❌✗✘]\s*(.+)", text)
        if found or re.match(r"[^:：]{1,30}[:：]|(?i:pros?|good)$|[✅✓✔]", text):
            is_listing = bool(found and not found[1])
        if fault := found[1] if found else text * is_listing:
            faults.append(fault.rstrip("."))
    return ("; ".join(faults) or " ".join(option.said))[: limits.CRITERION]
