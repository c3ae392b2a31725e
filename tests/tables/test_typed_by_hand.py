"""Tables that are pasted from a document or a terminal, or typed with full-width characters."""

import io

import pytest

from gaintree.errors import InvalidInputError
from gaintree.library import scoring
from gaintree.library.predictor import Predictor
from gaintree.library.uploads import Upload
from tests.support.models import TENNIS, fit, from_csv, limits, scored, text
from tests.tables.test_dialects import cells

TABLE = [["sky", "size", "play"], ["sun", "1", "yes"], ["light rain", "2", "no"]]


@pytest.mark.parametrize(
    "written",
    [
        "| sky | size | play | / |---|---|---| / | sun | 1 | yes | / | light rain | 2 | no |",
        "sky | size | play / :-- | --: | :-: / sun | 1 | yes / light rain | 2 | no",
        "| sky | size | play |\r\n| - | - | - |\r\n| sun | 1 | yes |\r\n| light rain | 2 | no |\r",
        "Here it is, as asked: /  / ``` /   | **sky** | `size` | play | /   |-|-|-| / "
        "  | sun | 1 | **yes** | /   | light rain | 2 | no / ``` /  / Anything else?",
        " sky | size | play / ----+----+---- /  sun | 1 | yes /  light rain | 2 | no / (2 rows)",
        "+--+--+--+ / | sky | size | play | / +==+==+==+ / | sun | 1 | yes | / +--+--+--+ / "
        "| light rain | 2 | no | / +--+--+--+ / 2 rows in set (0.00 sec)",
        "```csv / sky,size,play / sun,1,yes / light rain,2,no / ```",
        "Sure, here, see:\r\n```\r\nsky,size,play\r\nsun,1,yes\r\nlight rain,2,no\r\n```\r\nMore?",
        "sky，size，play / sun，1，yes / light rain，2，no",
        "sky，size，play / sun,1,yes / light rain,2，no",
        "Days /  / sky，size，play / sun，1，yes / light rain，2，no",
        "sky；size；play / sun；1；yes / light rain；2；no",
        "sky\u3000size\u3000play / \u3000sun\u3000\u30001\u3000yes / light rain\u30002\u3000no",
        'sky size\u3000play / sun\u30001 yes / "light rain" 2 no',
    ],
)
def test_it_is_the_table(written):
    assert cells(written) == TABLE


@pytest.mark.parametrize(
    ("written", "rows"),
    [
        (r'| a | b | / |---|---| / | x \| y | 5" | / | | - |', [["x | y", '5"'], [None, "-"]]),
        ("a | b / --|-- / | 1 / x |", [[None, "1"], ["x", None]]),
        ("| a | / |---| / | x | / | y |", [["x"], ["y"]]),
        ('a,b / "see / ``` / 1,2 / ``` / ",x', [["see\n```\n1,2\n```\n", "x"]]),
        ("a|b / -|- / x|y", [["-", "-"], ["x", "y"]]),
        ("a|b / x|y / --|--", [["x", "y"], ["--", "--"]]),
        ("a，b / 1,234，x / 2,345，y", [["1,234", "x"], ["2,345", "y"]]),
        ('a，b / "晴，热"，x / 雨，y', [["晴，热", "x"], ["雨", "y"]]),
        ("a,b / 晴，热,x / 雨，冷,y", [["晴，热", "x"], ["雨，冷", "y"]]),
        ("题，目 / a,b / 晴，热,x / 阴,y / 雨,y", [["晴，热", "x"], ["阴", "y"], ["雨", "y"]]),
        (
            "a,b / 山田\u3000太郎,x / 鈴木\u3000花子,y",
            [["山田\u3000太郎", "x"], ["鈴木\u3000花子", "y"]],
        ),
    ],
)
def test_what_belongs_to_a_cell_stays_in_it(written, rows):
    assert cells(written)[1:] == rows


def test_a_fault_is_named_by_its_own_line():
    with pytest.raises(InvalidInputError, match="Line 5 has 3 cells"):
        cells("Title / | a | b | / |---|---| / | 1 | x | / | 2 | y | z | / | 3 | x | / | 4 | x |")


def as_markdown(rows):
    lines = ["| " + " | ".join(row) + " |\n" for row in rows]
    return "".join([lines[0], "|---" * len(rows[0]) + "|\n", *lines[1:]]).encode()


@pytest.mark.parametrize(
    "rewrite", [as_markdown, lambda rows: "\n".join(map("，".join, rows)).encode()]
)
def test_it_trains_and_is_scored_as_its_csv(rewrite):
    header, *rows = from_csv(TENNIS)
    assert text(rewrite([header, *rows])) == text(TENNIS)
    model = fit(TENNIS)
    long_file = Upload(b"", [{}], file=io.BytesIO(rewrite([header, *rows * 10])))
    reply = scoring.answer_upload(Predictor("0" * 24, model), long_file, "csv", limits())
    assert from_csv(b"".join(reply.chunks))[1:] == from_csv(scored(model, TENNIS))[1:] * 10
