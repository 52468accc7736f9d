"""The company's records. Dictionaries stand in for a database, so a restart undoes every change."""

from datetime import date, timedelta
from itertools import count
from typing import Annotated, Literal

from pydantic import BaseModel, Field

Name = Annotated[str, Field(min_length=1, max_length=80)]
Plan = Literal["basic", "pro"]
Status = Literal["open", "shipped", "cancelled"]


class NewCustomer(BaseModel):
    name: Name
    email: str
    plan: Plan = "basic"


class CustomerChange(BaseModel):
    name: Name | None = None
    email: str | None = None
    plan: Plan | None = None


class Customer(NewCustomer):
    id: int
    notes: list[str] = []
    iban: str = ""


class NewProduct(BaseModel):
    name: Name
    euros: int = Field(gt=0)


class Product(NewProduct):
    id: int
    stock: int = 0


class NewOrder(BaseModel):
    customer_id: int
    product_id: int
    quantity: int = Field(ge=1, le=100)


class Order(NewOrder):
    id: int
    status: Status = "open"


class Invoice(BaseModel):
    id: int
    title: str
    customer_id: int
    euros: int
    due: date
    paid: bool = False
    refunded: int = 0
    reminders: int = 0


def in_days(days: int) -> date:
    return date.today() + timedelta(days)


new_ids = count(100)
ACTIVITY: list[str] = []
CUSTOMERS = {
    15: Customer(id=15, name="Harbour Cafe", email="cafe@example.com", plan="pro"),
    16: Customer(
        id=16, name="Mill Bakery", email="mill@example.org", iban="GB82WEST12345698765432"
    ),
    17: Customer(id=17, name="Old Kiosk", email="kiosk@example.net"),
}
PRODUCTS = {
    1: Product(id=1, name="Grinder", euros=450, stock=12),
    2: Product(id=2, name="Espresso machine", euros=2400, stock=2),
}
ORDERS = {
    31: Order(id=31, customer_id=15, product_id=2, quantity=1, status="shipped"),
    32: Order(id=32, customer_id=16, product_id=1, quantity=2, status="shipped"),
    33: Order(id=33, customer_id=15, product_id=1, quantity=1),
}
INVOICES = {
    51: Invoice(id=51, title="Order 31", customer_id=15, euros=2400, due=in_days(-40), paid=True),
    52: Invoice(id=52, title="Order 32", customer_id=16, euros=900, due=in_days(-12)),
}
