"""pandas is too large to install for these, so they have the few members of it that are used."""

from datetime import datetime

import pytest

from pywidget import tool
from pywidget.testing import ScriptedModel, calls, run_agent, says


class Index(list):
    name = None

    @property
    def is_unique(self):
        return len(set(self)) == len(self)


class Series:
    ndim = 1

    def __init__(self, labels, values):
        self.index, self._values = Index(labels), values

    def __len__(self):
        return len(self._values)

    def tolist(self):
        return self._values

    def to_dict(self, orient=None):
        pairs = zip(self.index, self._values, strict=True)
        return [{"index": label, 0: value} for label, value in pairs] if orient else dict(pairs)

    def reset_index(self, allow_duplicates):
        return self


class NaT(datetime):
    def isoformat(self):
        return "NaT"


@pytest.mark.parametrize(
    ("value", "text"),
    [
        (Series([0, 1], [5, 7]), "[5,7]"),
        (Series(["north", "south"], [5, 7]), '{"north":5,"south":7}'),
        (Series([0, 0], [5, 7]), '[{"index":0,"0":5},{"index":0,"0":7}]'),
        ([NaT(1, 1, 1)], "[null]"),
    ],
)
async def test_no_label_or_row_is_lost(value, text):
    @tool(read_only=True)
    def totals():
        """Totals."""
        return value

    model = ScriptedModel([calls(totals), says("Ok")])
    assert (await run_agent("Go", model=model, tools=[totals])).results[0].text == text
