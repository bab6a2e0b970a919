"""What decision records call their parts and statuses.

The languages are English, Spanish, Portuguese, German, French, Chinese and Japanese, in that order.
Patterns are matched against `plain` text, so case and accents do not matter.
"""

import re
import unicodedata
from functools import lru_cache

STATUS, DATE, OTHER_DATE = "status", "date", "other date"
SUPERSEDES, SUPERSEDED_BY = "supersedes", "superseded by"
FIELDS = (STATUS, DATE, OTHER_DATE, SUPERSEDES, SUPERSEDED_BY)
DECISION, PROPOSAL, WHY, CONTEXT = "decision", "proposal", "why", "context"
OPTIONS, ALTERNATIVES, REJECTED, WEIGHED = "options", "alternatives", "rejected", "weighed"
CONSEQUENCES, LINKS, METADATA = "consequences", "links", "metadata"


def plain(text: str) -> str:
    """In lower case, with no accents and no full-width forms."""
    return "".join(c for c in unicodedata.normalize("NFKD", text) if not unicodedata.combining(c)).lower()


def pattern(*choices: str) -> re.Pattern[str]:
    """A pattern for `plain` text that matches any of the choices. They must use no capital escapes."""
    return re.compile(plain("|".join(choices)))


REPLACED_BY = (
    "(?:super[sc]eded|replaced|obsoleted)[ _*:-]+(?:by|with)|(?:reemplazad|su[b]?stituid|superad|supersedid"
    "|suplantad)[oa] (?:por|pel[oa])|(?:ersetzt|abgelöst|überholt) (?:durch|von)|(?:remplacé|supplanté)e? par"
)
REPLACES = "super[sc]edes|replaces|reemplaza|sustituye|substitui|ersetzt|remplace|取代|替代|置き?換え"

_WEIGHED_UP = (
    "considered|evaluated|explored|possible|available|proposed|(?:considerad|evaluad|analizad|avaliad"
    "|analisad)[ao]s?|betrachtete|geprüfte|erwogene|evaluierte|berücksichtigte|mögliche"
    "|(?:envisagé|considéré|étudié|évalué)e?s?"
)
_TURNED_DOWN = (
    "rejected|discarded|other|not chosen|(?:descartad|rechazad|rejeitad)[ao]s?|otras|outras|verworfene"
    "|abgelehnte|andere|(?:rejeté|écarté)e?s?|autres"
)
_OPTIONS = "options?|solutions|approaches|opciones|opções|optionen|lösungen"
_ALTERNATIVES = (
    "alternatives?|alternative (?:options|solutions|approaches|designs)|alternativas?|alternativen"
)
_EITHER = f"(?:{_OPTIONS}|{_ALTERNATIVES})"
_ROLES = {
    # A record with no status binds, so this label is known in a few more languages.
    STATUS: pattern(
        "(?:adr |decision |current |page )?status|state|estado|estatus|situação|statut|état"
        "|(?:当前|决策)?状态|狀態"
        "|ステータス|状態|stato|статус|상태"
    ),
    DATE: pattern(
        "date|decision date|date decided|decided|decided on|fecha(?: de decisión)?|data(?: da decisão)?|datum"
        "|(?:决策)?日期|日付|決定日"
    ),
    OTHER_DATE: pattern("created|last updated|updated|revdate|创建日期|作成日|提案日|更新日"),
    SUPERSEDED_BY: pattern(REPLACED_BY),
    SUPERSEDES: pattern(REPLACES, "reemplaza a|sustituye a"),
    DECISION: pattern(
        "(?:the |our |proposed |final |architecture |architectural )?decision(?: outcome| made| taken)?"
        "|(?:chosen|preferred|selected) (?:option|solution|approach)"
        "|(?:resultado d[ea] (?:la )?)?(?:decisión|decisão)"
        "(?: tomada| final| adoptada)?|(?:opción|solución) (?:elegida|seleccionada)|(?:opção"
        "|solução) escolhida"
        "|(?:getroffene )?entscheidung(?:sergebnis)?|ergebnis der entscheidung|beschluss"
        "|gewählte (?:option|lösung)"
        "|(?:résultat de la )?décision(?: prise| retenue)?|(?:option|solution) (?:retenue|choisie)"
        "|(?:最终|架构)?(?:决策|决定|決策|决议)(?:结果|内容)?|(?:意思)?決定(?:事項|内容|結果)?|採用案"
    ),
    # These hold the decision in a record, but are just as common in other documents.
    PROPOSAL: pattern(
        "(?:the |proposed )?decisions|outcome|what|proposal|(?:proposed )?solution|resolution|conclusion"
        "|recommendation|decisiones|decisões|solución|solução|entscheidungen|lösung|结论|結論|方針"
    ),
    WHY: pattern(
        "(?:decision )?rationale|why|reasons?|reasoning|justification|justificación|justificativa|razones"
        "|motivos?|begründung|gründe|raisons|(?:决策|決定|選定|採用)?(?:理由|原因|根拠|依据)"
    ),
    CONTEXT: pattern(
        "(?:context[oe]?|problem[ae]?|background|motivation|issue|antecedentes|kontext|hintergrund)(?: .*)?"
        "|summary|abstract|problemstellung|ausgangslage|(?:背景|上下文|コンテ[キク]スト"
        "|文脈).*|问题|課題|概要"
    ),
    REJECTED: pattern(
        f"(?:{_TURNED_DOWN}) {_EITHER}(?: (?:{_WEIGHED_UP}))?|{_EITHER} (?:{_TURNED_DOWN})|what we rejected"
        "|(?:被?否决|放弃|未采[纳用])的?方案|其他方案|(?:却下|不採用と)した(?:案|選択肢|代替案)|他の選択肢"
    ),
    ALTERNATIVES: pattern(
        f"(?:(?:{_WEIGHED_UP}) )?(?:{_ALTERNATIVES})(?: (?:{_WEIGHED_UP}))?"
        "|(?:考虑过?的)?(?:备选|替代)(?:方案)?|(?:検討した)?代替案(?:の検討)?"
    ),
    OPTIONS: pattern(
        f"(?:(?:{_WEIGHED_UP}) )?(?:{_OPTIONS})(?: (?:{_WEIGHED_UP}))?"
        "|(?:考虑过?的|可选|候选)(?:方案|选项)|选项|(?:検討した|検討された|候補|考慮した)?選択肢"
    ),
    WEIGHED: pattern(
        "(?:.*pros (?:and |y |e )?con|vor und nachteile|avantages et inconvénients|ventajas y desventajas).*"
        "|.*方案的?优缺点|各?選択肢の(?:比較|評価|長所と短所)"
    ),
    CONSEQUENCES: pattern(
        "(?:positive |negative )?(?:consequences?|consecuencias|consequências|konsequenzen)(?: .*)?"
        "|implications|auswirkungen|folgen|后果|影响|後果|影響|結果|结果"
    ),
    LINKS: pattern(
        "(?:links|related|more information|enlaces|liens|verweise)(?: .*)?|相关(?:链接|决策)|関連.*|リンク"
    ),
    METADATA: pattern("meta ?data|metadatos|metadados|metadaten|métadonnées|元数据|メタデータ"),
}
_PARTS = re.compile(r"[/(|]| [-–—] ")
_AND = re.compile(r" (?:and|y|e|und|et) |&|,|[与和及]|と(?=[^\u3040-\u309f])")


@lru_cache(maxsize=1024)
def role(heading: str) -> str:
    """What a heading or a label names, or nothing. It may be numbered, or name two things or languages."""
    text = plain(heading[:120]).partition(":")[0]
    for part in (text, *_PARTS.split(text)[:2], _AND.split(text)[0]):
        name = " ".join(re.findall(r"[^\W\d_]+", re.sub(r"^\W*[一二三四五六七八九十]+、", "", part)))
        if found := next((role for role, names in _ROLES.items() if names.fullmatch(name)), None):
            return found
    return ""


ACCEPTED, SUPERSEDED, ENDED, NOT_ACCEPTED = "accepted", "superseded", "ended", "not accepted"
_AGREED = (
    "accepted|approved|adopted|decided|agreed|active|ratified|(?:aceptad|aprobad|adoptad|decidid|activ|aceit"
    "|aprovad|adotad|ativ)[oa]|vigente|akzeptiert|angenommen|beschlossen|entschieden|genehmigt|aktiv|gültig"
    "|(?:accepté|approuvé|adopté|validé|décidé|acté)e?|actif"
)
_AGREED_CJK = "接受|采纳|採納|采用|批准|通过|决定|确认|生效|承認|採用|採択|受理|受諾|承諾|決定|確定|合意"
STATUSES = {
    NOT_ACCEPTED: pattern(
        "proposed|proposal|draft|rejected|declined|pending|abandoned|(?:in|under) (?:review|discussion)"
        "|(?:propuest|rechazad|propost|rejeitad|recusad)[oa]|borrador|pendiente|rascunho|pendente"
        "|en (?:revisión|discusión|discussion|attente)|em (?:revisão|discussão|análise)|vorgeschlagen"
        "|vorschlag|entwurf|abgelehnt|verworfen|(?:proposé|rejeté|refusé|abandonné)e?|brouillon|proposition",
        f"(?:not|never|to be|no|não|non|pas|nicht|noch nicht) (?:yet )?(?:{_AGREED})",
        f"[未不待](?:{_AGREED_CJK})|(?:{_AGREED_CJK})(?:待ち|予定|前|せず|しない|されず|見送り)",
        "已?(?:提议|提案|拒绝|否决|驳回)|草案|草稿|讨论中|待定|却下|否認|棄却|検討中|下書き|ドラフト",
    ),
    SUPERSEDED: pattern(
        "super[sc]eded|replaced|(?:reemplazad|su[b]?stituid|superad|supersedid|suplantad)[oa]"
        "|ersetzt|abgelöst"
        "|(?:remplacé|supplanté)e?|已被?(?:取代|替代)|被.{0,60}(?:取代|替代)|置き?換え?済み?|置き?換えられ"
    ),
    ENDED: pattern(
        "deprecated|obsolete|retired|withdrawn|revoked|reverted|no longer (?:active|valid|in force)"
        "|(?:obsolet|deprecad|retirad|depreciad|descontinuad|revogad)[oa]|veraltet|überholt|obsolet"
        "|zurückgezogen|(?:déprécié|retiré)e?|已?(?:废弃|弃用|废止|过时|撤回)|廢棄|非推奨|廃止|取り下げ"
    ),
    ACCEPTED: pattern(
        _AGREED, "implemented|final|done|amended|implementad[oa]|umgesetzt|implementiert|implémentée?",
        f"已?(?:{_AGREED_CJK}|实施|实现)|実装済",
    ),
}  # fmt: skip
PARTLY = pattern(r"\b(?:partial|partly|in part\b|parcial|teilweise|partiel|en partie)|部分|一部")
TEMPLATE = pattern("template|plantilla|modelo|vorlage|modèle|gabarit|模板|テンプレート|雛形|ひな形")
