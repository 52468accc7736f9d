"""What the example plays without a model. The steps are fixed; the figures come from the tools."""

import json

from pywidget.testing import ModelRequest, Reply, ScriptedModel, calls, last_result, says


def name_the_best(request: ModelRequest) -> Reply:
    return says(f"The **{json.loads(last_result(request).text)['best']}** earned the most.")


def give_the_trend(request: ModelRequest) -> Reply:
    change = json.loads(last_result(request).text)["change_in_units_per_month"]
    return says(f"Its sales change by **{change:+} units** a month.")


model = ScriptedModel(
    {
        "Which region has earned the most since July?": [
            calls("sales_by_region", since="2026-07-01"),
            name_the_best,
        ],
        "How is the south doing?": [calls("sales_trend", region="south"), give_the_trend],
    },
    otherwise=says("I am only a script. Set a model in pywidget.toml to ask your own questions."),
)
