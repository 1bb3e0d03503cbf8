"""The one notebook reader. It needs only a list of cells, so no front end's metadata can get in the way."""

import json
from dataclasses import dataclass
from typing import Any

from bdlearn.support.errors import BdlearnError


@dataclass(frozen=True)
class StoredCell:
    type: str
    source: str
    id: str
    tags: list[str]
    attachments: dict[str, Any]  # pasted pictures, as name: {media type: base64}
    outputs: list[Any]
    from_colab: bool = False


def read_cells(content: bytes) -> list[StoredCell]:
    if not content.strip():
        raise BdlearnError("The file is empty.")
    try:
        document = json.loads(content)
    except RecursionError:
        raise BdlearnError("The file is not a notebook: its JSON is nested too deeply.") from None
    except ValueError as error:
        if b"{" not in content[:200].strip()[:8]:
            raise BdlearnError("The file is not a notebook: it does not hold JSON.") from None
        raise BdlearnError(f"The notebook's JSON is truncated or damaged ({error}).") from None
    match document:
        case {"cells": list(cells)} | {"worksheets": [{"cells": list(cells)}]}:
            from_colab = "colab" in _as(dict, document.get("metadata"))
            return [_cell(_as(dict, cell), from_colab) for cell in cells]
    raise BdlearnError("The file is not a notebook: its JSON has no list of cells.")


def _cell(stored: dict[str, Any], from_colab: bool) -> StoredCell:
    return StoredCell(
        type=str(stored.get("cell_type", "code")),
        source=joined(stored.get("source", stored.get("input"))),  # format 3 called it input
        id=_as(str, stored.get("id")),
        tags=_as(list, _as(dict, stored.get("metadata")).get("tags")),
        attachments=_as(dict, stored.get("attachments")),
        outputs=_as(list, stored.get("outputs")),
        from_colab=from_colab,
    )


def _as(kind: type, value: Any) -> Any:
    """The value, or an empty one if the file holds something else there."""
    return value if isinstance(value, kind) else kind()


def joined(stored: Any) -> str:
    """A notebook stores text whole, or as a list of lines."""
    parts = stored if isinstance(stored, list) else [stored]
    text = "".join(part for part in parts if isinstance(part, str))
    # JSON can spell half of a surrogate pair, which no file or page could then hold.
    return text.replace("\r\n", "\n").encode(errors="replace").decode()
