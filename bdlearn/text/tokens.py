"""Cut plain text into tokens, and keep the signs and names that carry meaning in finance.

CountVectorizer's default pattern drops signs and single letters, so each of those is spelt as a word.
"""

import re
import unicodedata
from functools import lru_cache

from sklearn.feature_extraction.text import strip_accents_unicode

SIGNS = {
    "%": "/percentSign/",
    "$": "/dollarSign/",
    "€": "/euroSign/",
    "£": "/poundSign/",
    "¥": "/yenSign/",
    "₹": "/rupeeSign/",
    "?": "/questionMark/",
    "-": "/minusSign/",
    "+": "/plusSign/",
    "+/-": "/plusOrMinus/",
    "<": "/lessThan/",
    ">": "/greaterThan/",
    "<=": "/atMost/",
    ">=": "/atLeast/",
    "!=": "/notEqual/",
    "(": "/inBrackets/",
}
LOOKALIKES = (
    dict.fromkeys("‘’ʼ´`", "'")
    | dict.fromkeys("“”", '"')
    | dict.fromkeys("‐‑‒–\x96", "-")
    | dict.fromkeys("↑▲⬆", " up ")
    | dict.fromkeys("↓▼⬇", " down ")
    | {"≤": "<=", "⩽": "<=", "≥": ">=", "⩾": ">=", "≠": "!=", "±": "+/-", "×": "x "}
    | dict.fromkeys("\N{SOFT HYPHEN}\N{WORD JOINER}", "")
)

CURRENCY = r"(?:[a-z]{0,3}[$€£¥₹]|usd|eur|gbp|jpy|chf|cad|aud|cny|inr|sek|nok|dkk)[ ]?"
UNIT = r"[ ]?(?:%|(?:[kmbxpc]|mm|mn|bn|tn|bps?|pp|thousand|million|billion|cents)\b)"
NUMBER = r"\d++(?:[.,]\d++)*+"
AMOUNT = rf"\.?{NUMBER}"

# The letter of a rating or a class of shares. Only its capital and its place tell "A" from the article.
LETTER = re.compile(
    r"""[A-D](?<![\w.&/-].)(?![\w&+−]|[.']\w|-(?![Rr]ated)|/[A-Za-z]\b(?!-))
        (?: (?<!A) | (?<=[a-z][ ]A)(?![ ][A-Z]) | (?<=Class[ ]A) | (?<=Series[ ]A)
          | (?=['")/-]|[ ](?i:from|to|by|with)\b) )
    """,
    re.VERBOSE,
)
SHORT_FORMS = [
    (re.compile(r"\b(?:can'?t|cannot)\b"), "can not"),
    (re.compile(r"\b(?:won't|shan't)\b"), "will not"),
    (re.compile(r"\bain't\b|n't\b|nt(?:(?<=couldnt)|(?<=hasnt))\b"), " not"),
    (re.compile(r"'(?<=\w')(?:s|re|ve|ll|d|m)\b"), ""),
    (re.compile(r"\.(?<=\b[a-z]\.)(?=[a-z]\b)"), "_"),  # u.s. is one token,
    (re.compile(r"/(?<=\b[a-z]/)(?<!-..)(?=[a-z]\b(?![+−-]))"), "_"),  # as is p/e,
    (re.compile(r"&(?<=[a-z]&)(?=[a-z]\b)"), "_and_"),  # and so is r&d
    (re.compile(r"([1-4])(?<!\w.)([qh])(?=\d|\b)"), r"\2\1 "),  # 3q24 is q3 24
    (re.compile(r"<([a-z][\w.@]*+)>"), r" \1 "),  # a ticker such as <ibm.n> compares nothing
    (re.compile(rf"−(?: (?=(?:{CURRENCY})?\.?\d))?"), "-"),  # the true minus sign may stand apart
    # An amount in brackets is negative, as in $(4.2)m. A lone digit is a footnote, unless it has a unit.
    (re.compile(rf"\((\d)\)(?:(?={UNIT})|(?<=[$€£¥₹]...))"), r" -\1"),
    (re.compile(rf"\((?!\d\)|(?:19|20)\d\d\)|\d{{3}}\) ?\d{{3}}-) ?({AMOUNT}) ?\)"), r" -\1"),
    (re.compile(r"([$€£¥₹]) {0,2}-(?=\.?\d)"), r" -\1"),  # $-4 is -$4
]
TOKEN = re.compile(
    rf"""(?![ ,.])(?:                                         # most places start nothing,
        [a-z][a-z]++(?![\w+-]|[ ]\d)                          # and most tokens are plain words
      | (?P<name>
          (?:a{{1,3}}|b{{1,3}}|c{{1,3}}|a-1|f1)(?:\+(?![\w+])|-(?!\w|-(?!rated)))   # bbb+, but not bbb-rated
        | (?:\d\d?-[a-z](?:/a)?|[a-z]-\d\d?(?![.,]\d|%)|t\+\d)(?=s?\b)              # 10-k, s-1, t+2
        | (?:13[dfg]|14[ac]|144a)\b | \d{{3}}\([a-z]\)                              # 13f, 401(k)
        | (?:chapter|tier|level|stage|phase|scope|form|section|rule|basel|ifrs|ias|asc)
          [ -]\d{{1,3}}\b(?![.,]\d|-[a-z]\b|\(|{UNIT})                              # chapter 11
        | (?:10q|(?<=form[ ])\d\d?[kf]|\d\d?[kf](?=[ ]filing))\b                    # a bare 10k is an amount
        | item[ ]\d\.\d\d\b )
      | (?P<unit>(?<=\d)[kmbxpc]\b)
      | [^\W\d_]\w*+                                          # a word
      | {NUMBER}                                              # such as 1,250.75
      | [%$€£¥₹?] | \+/- | [<>!]=
      | (?<![<>])<(?![<>]|-+\s) | (?<![<>=-])>(?![<>])        # a comparison, but no arrow
      | (?<![\w%).+—-])[-+—](?=(?:{CURRENCY})?\.?\d)          # a sign, but not the dash of 2023-24
      | \((?={CURRENCY}{AMOUNT}(?:{UNIT})?\)|{AMOUNT}{UNIT}\))  # (12%) may be a loss or an aside
    )""",
    re.VERBOSE,
)


def plain_characters(text: str) -> str:
    """Lower case, with no accents and one form of each quote and dash."""
    text = re.sub(r"[^ -_a-~]", lambda character: _plain(character[0]), text)
    return LETTER.sub(r"letter_\g<0>", text).lower()


def spell_out(text: str) -> str:
    for pattern, long_form in SHORT_FORMS:
        text = pattern.sub(long_form, text)
    return text


def tokenise(text: str) -> list[str]:
    return [_spelling(found[0], found.lastgroup) for found in TOKEN.finditer(text)]


def is_number(token: str) -> bool:
    return token[0].isdecimal() and re.fullmatch(NUMBER, token) is not None


def _spelling(token: str, kind: str | None) -> str:
    if kind == "unit":
        return f"unit_{token}"
    if kind == "name":
        return "_".join(re.findall(r"\w+", re.sub("-$", " minus", token).replace("+", " plus ")))
    return SIGNS["-"] if token == "—" else SIGNS.get(token, token)


@lru_cache(maxsize=4096)
def _plain(character: str) -> str:
    """One character at a time, as normalising a long run of accents at once takes quadratic time."""
    if character in LOOKALIKES:
        return LOOKALIKES[character]
    if unicodedata.category(character) in ("So", "No"):  # ™ and footnote marks would join their word
        return " "
    return strip_accents_unicode(character)
