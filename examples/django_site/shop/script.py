"""What plays until a real model is set. The steps are fixed; the orders come from the tools."""

import json

from pywidget.testing import ModelRequest, Reply, ScriptedModel, calls, last_result, says


def list_orders(request: ModelRequest) -> Reply:
    orders = json.loads(last_result(request).text)
    lines = [f"- Order {each['id']}, {each['item']}: **{each['status']}**" for each in orders]
    return says("\n".join(lines) or "You have no orders.")


def cancel_the_newest(request: ModelRequest) -> Reply:
    ids = [each["id"] for each in json.loads(last_result(request).text) if each["status"] == "open"]
    return calls("local.cancel_order", order_id=max(ids)) if ids else says("No order is open.")


def report(request: ModelRequest) -> Reply:
    result = last_result(request)
    return says("I have not cancelled it." if result.status == "error" else result.text)


model = ScriptedModel(
    {
        "Where are my orders?": [calls("local.my_orders"), list_orders],
        "Cancel my newest open order": [calls("local.my_orders"), cancel_the_newest, report],
    },
    otherwise=says("I am only a script. Name a model in .env to ask your own questions."),
)
