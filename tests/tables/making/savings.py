"""One small table, saved in every way that we know people to save one."""

import csv
import gzip
import io
import unicodedata
import zipfile
from datetime import date
from pathlib import Path

import openpyxl
import orjson
import polars as pl

from tests.support.models import to_csv

INPUTS = Path(__file__).parents[1] / "inputs"
HEADER = ["city", "income", "joined", "member", "Größe", "answer"]
_CITIES = ["Zürich", "São Paulo", "New York, NY", "O'Brien"]
ROWS = [
    [
        _CITIES[n * 7 % 4],
        None if n == 5 else 980.25 + n * 37 % 24 * 61.5,
        date(2024, 1 + n * 5 % 12, 1 + n * 11 % 28),
        n % 3 == 0,
        n * 5 % 13 - 4,
        ["sí", "no", "peut-être"][(n * n // 3 + n // 5) % 3],
    ]
    for n in range(26)
]


def texts(number=str, day=str, flag=str, blank="", word=str):
    writers = {
        float: number,
        date: day,
        bool: flag,
        int: str,
        str: word,
        type(None): lambda _: blank,
    }
    return [HEADER, *([writers[type(cell)](cell) for cell in row] for row in ROWS)]


def workbook(rows, above=0, left=0, other_sheet=None):
    book = openpyxl.Workbook()
    if above:  # a title, and then empty rows
        rows = [["Quarterly report"], *[[]] * (above - 1), *rows]
    for row in rows:
        book.active.append([None] * left + list(row))
    for row in other_sheet or []:
        (book["Other"] if "Other" in book else book.create_sheet("Other", 0)).append(row)
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def zipped(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return out.getvalue()


def ods_cell(cell, attributes=""):
    kinds = {
        bool: f'"boolean" office:boolean-value="{str(cell).lower()}"',
        date: f'"date" office:date-value="{cell}"',
        str: '"string"',
    }
    if cell is None:
        return "<table:table-cell/>"
    kind = kinds.get(type(cell), f'"float" office:value="{cell}"')
    return f"<table:table-cell {attributes} office:value-type={kind}><text:p>{cell}</text:p></table:table-cell>"  # noqa: E501


def ods(rows, row_attributes=""):
    """A workbook from rows of `ods_cell`s."""
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    body = "".join(
        f"<table:table-row {row_attributes}>{''.join(r)}</table:table-row>" for r in rows
    )
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="Sheet">{body}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped(
        {"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content}
    )


def parquet(frame):
    out = io.BytesIO()
    frame.write_parquet(out)
    return out.getvalue()


def _arff():
    kinds = ["string", "numeric", 'date "yyyy-MM-dd"', "{True,False}", "integer", "string"]
    head = [f"@ATTRIBUTE\t'{name}' {kind}" for name, kind in zip(HEADER, kinds, strict=True)]
    body = [",".join(f'"{cell}"' if cell else "?" for cell in row) for row in texts()[1:]]
    return "\r\n".join(["% a comment", "@relation people", *head, "@data", *body]).encode()


def _german(number):
    return f"{number:,.2f}".translate(str.maketrans(",.", ".,"))


CLEAN = to_csv(texts())
_TEXT = CLEAN.decode()
_RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
_FRAME = pl.DataFrame(_RECORDS)

SAVINGS = {
    "semicolons": to_csv(texts(), delimiter=";"),
    "tabs": to_csv(texts(), delimiter="\t"),
    "bars": to_csv(texts(), delimiter="|"),
    "all quoted": to_csv(texts(), quoting=csv.QUOTE_ALL),
    "CRLF": CLEAN.replace(b"\n", b"\r\n"),
    "CR": CLEAN.replace(b"\n", b"\r"),
    "CR CR LF": CLEAN.replace(b"\n", b"\r\r\n"),
    "no last line end": CLEAN.rstrip(),
    "BOM": _TEXT.encode("utf-8-sig"),
    "UTF-16": to_csv(texts(), delimiter="\t").decode().encode("utf-16"),
    "UTF-16 without BOM": _TEXT.encode("utf-16-le"),
    "Windows-1252": _TEXT.encode("cp1252"),
    "decomposed accents": unicodedata.normalize("NFD", _TEXT).encode(),
    "title": b"Members, by city\n\n" + CLEAN,
    "padded title": b"Members,,,,,\n,,,,,\n" + CLEAN,
    "export details": b"Exported:,2024-05-01\nBy:,finance\n\n" + CLEAN,
    "comment": b"# members\n" + CLEAN,
    "separator hint": b"sep=;\n" + to_csv(texts(), delimiter=";"),
    "empty lines": CLEAN.replace(b"no\n", b"no\n\n  \n") + b"\n\n",
    "trailing separator": CLEAN.replace(b"\n", b",\n"),
    "trailing separator in rows only": CLEAN.replace(b"\n", b",\n").replace(b"answer,", b"answer"),
    "spaces after separators": "\n".join(
        ", ".join(f'"{c}"' if "," in c else c for c in r) for r in texts()
    ).encode(),
    "German": to_csv(texts(_german, lambda d: f"{d:%d.%m.%Y}"), delimiter=";"),
    "French": to_csv(
        texts(lambda n: _german(n).replace(".", "\xa0"), lambda d: f"{d:%d/%m/%Y}"), delimiter=";"
    ),
    "American": to_csv(texts(lambda n: f"${n:,.2f}", lambda d: f"{d.month}/{d.day}/{d:%y}")),
    "month names": to_csv(texts(day=lambda d: f"{d:%d-%b-%Y}")),
    "midnight": to_csv(texts(day=lambda d: f"{d}T00:00:00Z")),
    "exponents": to_csv(texts(lambda n: f"{n:.6E}", flag=lambda b: str(b).upper(), blank="#N/A")),
    "R": to_csv(texts(blank="NA")),
    "padded cells": to_csv(texts(word=lambda word: f" {word}\xa0", blank=" ? ")),
    "gzip": gzip.compress(CLEAN),
    "zip": zipped({"people/": "", "people/all.csv": CLEAN, "__MACOSX/people/._all.csv": "twin"}),
    "zipped xlsx": zipped({"people.xlsx": workbook([HEADER, *ROWS])}),
    "ODS": ods([map(ods_cell, row) for row in [HEADER, *ROWS]]),
    "single quotes": to_csv(texts(), quoting=csv.QUOTE_ALL, quotechar="'"),
    "escaped single quotes": to_csv(
        texts(), quoting=csv.QUOTE_ALL, quotechar="'", doublequote=False, escapechar="\\"
    ),
    "spaces": to_csv(texts(blank="?"), delimiter=" "),
    "aligned with spaces and tabs": "\n".join(
        "  " + " \t".join(f'"{c}"' if " " in c else c.ljust(12) for c in row)
        for row in texts(blank="?")
    ).encode(),
    "title of several cells": b"Members,as of,31.12.2024,,,\n" + CLEAN,
    "names of groups": to_csv([["Place", "Person", "", "Club", "Body", "Survey"], *texts()]),
    "pandas' split": orjson.dumps({"columns": HEADER, "index": [*range(26)], "data": ROWS}),
    "pandas' table": orjson.dumps({"schema": {"fields": []}, "data": _RECORDS}),
    "xlsx": workbook([HEADER, *ROWS]),
    "xlsx of texts": workbook(texts()),
    "xlsx with a title and a note sheet": workbook([HEADER, *ROWS], 3, 2, [["Read me"]]),
    "Parquet": parquet(_FRAME),
    "Parquet of narrow types": parquet(
        _FRAME.cast(
            {"income": pl.Float32, "joined": pl.Datetime, "city": pl.Categorical, "Größe": pl.Int8}
        )
    ),
    "ARFF": _arff(),
    "JSON records": orjson.dumps(_RECORDS),
    "JSON in UTF-16": orjson.dumps(_RECORDS).decode().encode("utf-16"),
    "JSON arrays": orjson.dumps({"columns": HEADER, "rows": ROWS}),
    "JSON Lines": b"\n".join(map(orjson.dumps, _RECORDS)),
    "gzipped JSON Lines": gzip.compress(b"\r\n".join(map(orjson.dumps, _RECORDS))),
}
