"""Each query starts from the user, whom the model cannot choose."""

from typing import Any

from pywidget import ToolError, tool
from pywidget.gateway import User
from pywidget.gateway.django import orm

from .models import Order


@tool(read_only=True)
@orm()
def my_orders(user: User) -> list[dict[str, Any]]:
    """The user's orders."""
    orders = Order.objects.filter(customer=user.account).order_by("id")
    return [{"id": each.id, "item": each.item, "status": each.status} for each in orders]


def open_order(user: User, order_id: int) -> Any:
    return Order.objects.filter(customer=user.account, id=order_id, cancelled=False, shipped=False)


@orm()
def ask_to_cancel(user: User, order_id: int) -> str:
    if not (order := open_order(user, order_id).first()):
        raise ToolError(f"You have no open order {order_id}.")
    return f"Cancel order {order.id}, {order.item}?"


@tool(confirm=ask_to_cancel, destructive=True)
@orm()
def cancel_order(user: User, order_id: int) -> str:
    """Cancel one of the user's open orders."""
    # Checked again: it may have shipped since, and the server cannot tell that anyone was asked.
    if not open_order(user, order_id).update(cancelled=True):
        raise ToolError(f"You have no open order {order_id}.")
    return f"Order {order_id} is cancelled."
