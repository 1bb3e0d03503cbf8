"""Take the HTML out of a document, and leave text that only looks like it, as in "P/E<ratio and y>2"."""

import html
import re

# `*+` and `++` never give back what they took, and no part can run past the next "<" and then fail.
# So a document is read once, however it is malformed.
MARKUP = re.compile(
    r"""<!--.*?(?:-->|\Z)                                 # a comment
      | <(script|style)\b[^<>]*+>.*?(?:</\1\s*+>|\Z)      # code, which a reader never sees
      | <[!?][a-z][^<>]*+>                                # a declaration
      | </?(?P<name>[a-z][\w:-]*+)                        # perhaps a tag
        (?P<attributes>/?|\s(?:="[^"<]*+"|[^<>])*+)>
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
CLOSING_TAG = re.compile(r"</([a-z][\w:-]*+)\s*+>", re.IGNORECASE)
COMMON_TAG = re.compile(
    "a|b|blockquote|body|br|center|code|col|dd|div|dl|dt|em|font|form|h[1-6]|head|hr|html|i|img|input|li|link"
    "|meta|ol|option|p|page|pre|small|span|strong|sub|sup|table|tbody|td|th|thead|title|tr|u|ul|wbr"
)
ATTRIBUTES = re.compile(r"(?:\s++(?:[\w:-]++\s*+=\s*+\S++|nowrap|noshade|checked|selected|disabled))*+\s*+")
SURE_SIGN_OF_A_TAG = re.compile(r"""=\s*+["']|/\Z""")
ENTITY = re.compile(r"&#?\w{1,32};")


def strip_markup(text: str) -> str:
    closed = {name.lower() for name in CLOSING_TAG.findall(text)}
    # Tags go first, or an escaped "&lt;b&gt;" would be taken for one.
    text = MARKUP.sub(lambda found: " " if _is_markup(found, closed) else found[0], text)
    return ENTITY.sub(lambda entity: html.unescape(entity[0]), text)


def _is_markup(found: re.Match[str], closed: set[str]) -> bool:
    if found["name"] is None or SURE_SIGN_OF_A_TAG.search(found["attributes"]):
        return True
    name, attributes = found["name"].lower(), found["attributes"].lower()
    if ATTRIBUTES.fullmatch(attributes):
        return name in closed or bool(COMMON_TAG.fullmatch(name))
    return name in closed and "=" in attributes  # careless HTML: <font face=Times New Roman>
