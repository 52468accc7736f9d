"""What the demo plays without a model. The steps are fixed; the figures come from the tools."""

import json

from pywidget.testing import ModelRequest, Reply, ScriptedModel, calls, last_result, says, thinks


def tabulate_alarms(request: ModelRequest) -> Reply:
    alarms = json.loads(last_result(request).text)
    rows = [f"| {a['id']} | {a['name']} | {a['celsius']} °C | +{a['over_by']} |" for a in alarms]
    header = ["| Unit | Name | Now | Over |", "| --- | --- | --: | --: |"]
    return says("\n".join([f"**{len(alarms)} units** are too hot:", "", *header, *rows]))


def forecast(request: ModelRequest) -> Reply:
    trend = json.loads(last_result(request).text)
    return says(
        f"COMP-2 is at {trend['celsius']} °C and rising by {trend['change_per_hour']} °C an hour. "
        f"At that rate it reaches its limit in about **{trend['hours_to_limit']:g} hours**:\n\n"
        rf"$$t = \frac{{{trend['limit']} - {trend['celsius']}}}{{{trend['change_per_hour']}}}"
        rf" \approx {trend['hours_to_limit']:g}\,\text{{h}}$$"
        "\n\nThe rate is the slope of a line through its last 12 readings:\n\n"
        "```python\nrate = linear_regression(range(12), readings).slope\n```"
    )


def confirm_order(request: ModelRequest) -> Reply:
    if (result := last_result(request)).status == "error":
        return says("I have not opened a work order.")
    return says(f"Done. {result.text} It is now in the list on the page.")


model = ScriptedModel(
    {
        "Which equipment is in alarm?": [calls("list_alarms"), tabulate_alarms],
        "When will the compressor overheat?": [
            thinks("The compressor is COMP-2. I need its trend, and its limit.")
            + calls("temperature_trend", equipment_id="COMP-2"),
            forecast,
        ],
        "Open a work order for the coolant pump": [
            calls("frontend.open_work_order", equipmentId="PUMP-7", task="Inspect the bearings"),
            confirm_order,
        ],
    },
    otherwise=says(
        "I am only a script, and know just the suggested questions. "
        "Connect a model at the top of the page to ask your own."
    ),
    seconds_per_word=0.02,
)
