"""Tools that must behave alike in the browser, the gateway and the terminal."""

import asyncio
from dataclasses import dataclass
from typing import Annotated, TypedDict

from annotated_types import Len
from pydantic import AfterValidator, Field, PositiveInt, constr

from pywidget import tool


def in_stock(sku: str) -> str:
    if sku == "Z-0":
        raise ValueError("it is sold out")
    return sku


@dataclass
class Parcel:
    kilos: PositiveInt


class Address(TypedDict):
    country: constr(to_upper=True, max_length=2)


@tool(name="crates.order", read_only=True)
def order(
    crates: Annotated[int, Field(ge=1, le=20, description="How many")] = 1,
    sku: Annotated[str, AfterValidator(in_stock)] = "K-9",
    company: str = Field("Acme", pattern=r"^([A-Za-z0-9]+\s?)*$"),
    parcels: Annotated[list[Parcel], Len(1, 2)] | None = None,
    to: Address | None = None,
) -> str:
    """Say what arrived."""
    return f"{crates} {sku} {company} {parcels} {to}"


INTERRUPTIONS = {"cancel": asyncio.CancelledError, "keyboard": KeyboardInterrupt}


class Faults:
    @staticmethod
    @tool(read_only=True)
    def interrupt(how: str) -> None:
        """Raise what is no Exception."""
        raise INTERRUPTIONS[how]

    async def interrupt_later(self, how: str) -> None:
        """The same, after a wait."""
        await asyncio.sleep(0)
        raise INTERRUPTIONS[how]


later = tool(read_only=True)(Faults().interrupt_later)
