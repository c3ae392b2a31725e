"""What a column's name suggests that it holds."""

import re

_ID_WORDS = "id|nr|pk|uuid|guid"
_NUMBERING_WORDS = (
    "no|num|number|nummer|numero|número|index|idx|key|row|rowid|rownames|serial|seq|seqno"
)
_PEOPLE = (
    "customer|client|patient|person|subject|participant|respondent|individual|user|member|account"
    "|employee|worker|student|borrower|household|subscriber|kunden?|cliente"
)

# People, or whatever the table's rows are about.
PEOPLE_HEADER = re.compile(
    rf"(?i)id|(?:{_PEOPLE})(?:[\W_]*(?:{_ID_WORDS}|{_NUMBERING_WORDS}|code|ref|name))?\.?"
)
# German joins its words, as in Kundennr and Auftragsnummer.
ID_HEADER = re.compile(
    rf"(?i:(?:.*[\W_])?(?:{_ID_WORDS})\.?|id[\W_].*|.*(?:nr\.?|nummer))|.*[a-z](?:Id|ID)"
    r"|.*(?:编号|序号|番号|№)"
)
# Looser: week_number and price_index are measures, so such a name counts only if nothing repeats.
NUMBERING_HEADER = re.compile(
    rf"{ID_HEADER.pattern}|.*[a-z](?:No|Number)|(?i:(?:.*[\W_])?(?:{_NUMBERING_WORDS})\.?"
    rf"|(?:{_PEOPLE})(?:id|no)|#.*|unnamed: \d+|column_1|__index_level_\d+__)"
)
NAME_HEADER = re.compile(r"(?i)(?:.*[\W_])?(?:name|email)|姓名")
BIRTH_HEADER = re.compile(
    r"(?i).*(?:birth|born|geburt|naissance|nacimiento|出生).*|(?:.*[\W_])?dob(?:[\W_].*)?"
)
DATE_HEADER = re.compile(r"(?i).*(?:date|time|day|epoch|datum|fecha|日期|时间|_at|_on).*")
