"""An ordinary admin API, which knows nothing of the assistant. Run it to write openapi.json."""

import csv
import io
import json
from datetime import date
from pathlib import Path
from typing import Annotated, TypeVar

from fastapi import APIRouter, Depends, FastAPI, Form, HTTPException, Request, Response, UploadFile
from pydantic import PositiveInt
from records import (
    ACTIVITY,
    CUSTOMERS,
    INVOICES,
    ORDERS,
    PRODUCTS,
    Customer,
    CustomerChange,
    Invoice,
    NewCustomer,
    NewOrder,
    NewProduct,
    Order,
    Product,
    Status,
    in_days,
    new_ids,
)

Record = TypeVar("Record")


def staff(request: Request) -> str:
    if not (name := request.session.get("name")):
        raise HTTPException(401, "Log in first.")
    if request.method != "GET":
        ACTIVITY.append(f"{name} asked for {request.method} {request.url.path}")
    return str(name)


def manager(name: Annotated[str, Depends(staff)]) -> None:
    if name != "manager":
        raise HTTPException(403, "Only a manager can do that.")


def found(records: dict[int, Record], id: int) -> Record:
    if id not in records:
        raise HTTPException(404, f"Nothing has the id {id}.")
    return records[id]


def require(condition: bool, problem: str) -> None:
    if not condition:
        raise HTTPException(409, problem)


MANAGERS_ONLY = [Depends(manager)]
# Short ids make short tool names: api.list_customers.
router = APIRouter(
    prefix="/api",
    dependencies=[Depends(staff)],
    generate_unique_id_function=lambda route: route.name,
)


@router.get("/me")
async def current_user(name: Annotated[str, Depends(staff)]) -> dict[str, str]:
    return {"name": name}


@router.get("/activity")
async def list_activity() -> list[str]:
    return ACTIVITY


@router.get("/customers")
async def list_customers(name_contains: str = "") -> list[Customer]:
    return [each for each in CUSTOMERS.values() if name_contains.lower() in each.name.lower()]


@router.post("/customers", status_code=201)
async def create_customer(new: NewCustomer) -> Customer:
    id = next(new_ids)
    CUSTOMERS[id] = Customer(id=id, **new.model_dump())
    return CUSTOMERS[id]


@router.post("/customer-imports")
async def import_customers(file: UploadFile) -> list[Customer]:
    """From CSV with the columns name and email."""
    try:
        rows = csv.DictReader(io.StringIO((await file.read()).decode("utf-8-sig"), newline=""))
        new = [NewCustomer.model_validate(row) for row in rows]
    except (ValueError, csv.Error) as error:
        raise HTTPException(422, f"{file.filename} cannot be imported: {error}") from error
    return [await create_customer(each) for each in new]


@router.get("/customers/{id}")
async def get_customer(id: int) -> Customer:
    return found(CUSTOMERS, id)


@router.patch("/customers/{id}")
async def update_customer(id: int, change: CustomerChange) -> Customer:
    CUSTOMERS[id] = found(CUSTOMERS, id).model_copy(update=change.model_dump(exclude_none=True))
    return CUSTOMERS[id]


@router.delete("/customers/{id}", status_code=204, dependencies=MANAGERS_ONLY)
async def delete_customer(id: int) -> None:
    require(not await list_customer_orders(id), "This customer has orders.")
    del CUSTOMERS[id]


@router.get("/customers/{id}/orders")
async def list_customer_orders(id: int) -> list[Order]:
    customer = found(CUSTOMERS, id)
    return [each for each in ORDERS.values() if each.customer_id == customer.id]


@router.post("/customers/{id}/notes")
async def add_note(id: int, text: Annotated[str, Form(max_length=500)]) -> Customer:
    found(CUSTOMERS, id).notes.append(text)
    return CUSTOMERS[id]


@router.get("/products")
async def list_products() -> list[Product]:
    return list(PRODUCTS.values())


@router.post("/products", status_code=201)
async def create_product(new: NewProduct) -> Product:
    id = next(new_ids)
    PRODUCTS[id] = Product(id=id, **new.model_dump())
    return PRODUCTS[id]


@router.get("/products/{id}")
async def get_product(id: int) -> Product:
    return found(PRODUCTS, id)


@router.put("/products/{id}")
async def update_product(id: int, new: NewProduct) -> Product:
    PRODUCTS[id] = found(PRODUCTS, id).model_copy(update=new.model_dump())
    return PRODUCTS[id]


@router.delete("/products/{id}", status_code=204, dependencies=MANAGERS_ONLY)
async def delete_product(id: int) -> None:
    product = found(PRODUCTS, id)
    require(all(each.product_id != id for each in ORDERS.values()), f"{product.name} has orders.")
    del PRODUCTS[id]


@router.post("/products/{id}/deliveries")
async def add_stock(id: int, quantity: PositiveInt) -> Product:
    found(PRODUCTS, id).stock += quantity
    return PRODUCTS[id]


@router.get("/orders")
async def list_orders(status: Status | None = None) -> list[Order]:
    return [each for each in ORDERS.values() if status in (None, each.status)]


@router.post("/orders", status_code=201)
async def create_order(new: NewOrder) -> Order:
    found(CUSTOMERS, new.customer_id)
    found(PRODUCTS, new.product_id)
    id = next(new_ids)
    ORDERS[id] = Order(id=id, **new.model_dump())
    return ORDERS[id]


@router.get("/orders/{id}")
async def get_order(id: int) -> Order:
    return found(ORDERS, id)


@router.post("/orders/{id}/ship")
async def ship_order(id: int) -> Invoice:
    """Also makes its invoice."""
    order = found(ORDERS, id)
    product = PRODUCTS[order.product_id]
    require(order.status == "open", f"The order is {order.status}.")
    require(product.stock >= order.quantity, f"Only {product.stock} are in stock.")
    order.status = "shipped"
    product.stock -= order.quantity
    invoice = Invoice(
        id=next(new_ids),
        title=f"Order {id}",
        customer_id=order.customer_id,
        euros=product.euros * order.quantity,
        due=in_days(30),
    )
    INVOICES[invoice.id] = invoice
    return invoice


@router.post("/orders/{id}/cancel")
async def cancel_order(id: int) -> Order:
    order = found(ORDERS, id)
    require(order.status == "open", f"The order is {order.status}.")
    order.status = "cancelled"
    return order


@router.get("/invoices")
async def list_invoices(only_overdue: bool = False) -> list[Invoice]:
    overdue = [each for each in INVOICES.values() if not each.paid and each.due < date.today()]
    return overdue if only_overdue else list(INVOICES.values())


@router.get("/invoices/{id}")
async def get_invoice(id: int) -> Invoice:
    return found(INVOICES, id)


@router.post("/invoices/{id}/payment")
async def mark_invoice_paid(id: int) -> Invoice:
    found(INVOICES, id).paid = True
    return INVOICES[id]


@router.post("/invoices/{id}/reminders")
async def record_reminder(id: int) -> Invoice:
    invoice = found(INVOICES, id)
    require(not invoice.paid, "The invoice is paid.")
    invoice.reminders += 1
    return invoice


@router.post("/invoices/{id}/refunds", dependencies=MANAGERS_ONLY)
async def refund_invoice(id: int, euros: PositiveInt) -> Invoice:
    invoice = found(INVOICES, id)
    require(invoice.paid and invoice.refunded + euros <= invoice.euros, "Less than that was paid.")
    invoice.refunded += euros
    return invoice


@router.get("/reports/revenue")
async def revenue_by_customer() -> dict[str, int]:
    revenue: dict[str, int] = {}
    for invoice in INVOICES.values():
        if invoice.paid:
            name = CUSTOMERS[invoice.customer_id].name
            revenue[name] = revenue.get(name, 0) + invoice.euros - invoice.refunded
    return revenue


@router.get("/reports/low-stock")
async def low_stock(below: PositiveInt = 5) -> list[Product]:
    return [each for each in PRODUCTS.values() if each.stock < below]


@router.get("/reports/invoices")
async def download_invoices() -> Response:
    content = json.dumps([each.model_dump(mode="json") for each in INVOICES.values()], indent=2)
    download = {"Content-Disposition": 'attachment; filename="invoices.json"'}
    return Response(content, headers=download, media_type="application/json")


@router.delete("/activity", status_code=204, dependencies=MANAGERS_ONLY)
async def clear_activity() -> None:
    ACTIVITY.clear()


if __name__ == "__main__":
    (app := FastAPI()).include_router(router)
    Path("openapi.json").write_text(json.dumps(app.openapi()))
