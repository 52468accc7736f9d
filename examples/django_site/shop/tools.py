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
    return list(Order.objects.filter(customer=user.account).values("id", "item", "cancelled"))


@tool(permissions=["shop.change_order"])
@orm()
def cancel_order(user: User, order_id: int) -> str:
    """Cancel one of the user's orders."""
    if not Order.objects.filter(customer=user.account, id=order_id).update(cancelled=True):
        raise ToolError(f"You have no order {order_id}.")
    return f"Order {order_id} is cancelled."
