"""How a notebook shows a fitted model's sub-classes."""

import html
import json
from collections.abc import Mapping

import pandas as pd

ROWS = 60
PICTURES, OTHERS = 6, 3
CHARACTERS = 80


def typical_members(report: bytes, subclasses: Mapping[str, int]) -> dict[int, str]:
    """HTML for the first few items of each sub-class. A report lists the most typical first."""
    listed = json.loads(report).get("listed", {"ids": []})
    pictures, texts = listed.get("pictures", []), listed.get("texts", [])
    members: dict[int, list[str]] = {}
    for place, item in enumerate(listed["ids"]):
        own = members.setdefault(subclasses.get(item, -1), [])
        if len(own) >= (PICTURES if pictures else OTHERS):
            continue
        if place < len(pictures) and pictures[place]:
            source, title = html.escape(pictures[place]), html.escape(item)
            own.append(f'<img src="{source}" alt="{title}" width="48" style="display: inline">')
        elif not pictures:
            own.append(html.escape(texts[place][:CHARACTERS] if place < len(texts) else item))
    between = " " if pictures else "<br>" if texts else ", "
    return {number: between.join(own) for number, own in members.items()}


def table(subclasses: pd.DataFrame, members: Mapping[int, str]) -> str:
    """The first rows of a frame that has one for each sub-class, with its typical members."""

    def cell(value: object) -> str:
        if isinstance(value, float):
            return "" if pd.isna(value) else f"{value:.2f}"
        return html.escape(str(value))

    heads = "".join(f"<th>{it}</th>" for it in ["sub-class", *subclasses.columns, "most typical"])
    rows = "".join(
        f"<tr><th>{number}</th>{''.join(f'<td>{cell(it)}</td>' for it in values)}"
        f'<td style="text-align: left">{members.get(number, "")}</td></tr>'
        for number, *values in subclasses[:ROWS].itertuples()
    )
    more = f"<p>There are {len(subclasses) - ROWS} more.</p>" if len(subclasses) > ROWS else ""
    return f"<table><thead><tr>{heads}</tr></thead><tbody>{rows}</tbody></table>{more}"
