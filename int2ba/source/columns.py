"""Finds which of an export's columns is the customer, the item, the date and so on."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

from int2ba.errors import DataError
from int2ba.settings import Column


def _joined(first: str, second: str) -> set[str]:
    return {a + b for a, b in product(first.split(), second.split())}


_ID = "id number no nr num code key"
_CUSTOMER = "customer client member household user shopper cust buyer"
_ITEM = "item product sku stock article"
_NAMED = _joined("item product article lineitem", "name title")
_DESCRIBED = {"description", *_joined("item product article", "description desc")}

# Names from the most to the least telling. Two columns of one rank are a question for the user.
_ITEM_ID = [
    _joined(_ITEM, _ID) | {"sku"} | _joined("lineitem variant item product", "sku"),
    {"barcode", "ean", "upc", "gtin"},
    {"item", "product", "article"},
    _NAMED,
    _DESCRIBED,
]
_ATTRIBUTES: dict[Column, list[set[str]]] = {
    "category": [_joined("item product", "category"), {"productsubclass", "subcategory"}],
    "department": [{"dept", "productdepartment"}],
    "brand": [{"brandname", "productbrand", "vendor"}],
    "price": [{"unitprice", "lineitemprice", "itemprice", "priceperunit"}],
}


@dataclass(frozen=True)
class Layout:
    table: str
    table_setting: str
    setting: str
    required: tuple[Column, ...]
    names: Mapping[Column, list[set[str]]]


_EXCLUDED_BY: tuple[Column, ...] = ("user_id", "item_id", "category", "department")
TRANSACTIONS = Layout(
    "transactions",
    "source.table",
    "source.columns",
    ("user_id", "item_id", "purchased_at"),
    {
        "user_id": [
            _joined(_CUSTOMER, _ID),
            set(_CUSTOMER.split()),
            {"email", "emailaddress", *_joined(_CUSTOMER, "email")},
        ],
        "item_id": _ITEM_ID,
        "purchased_at": [
            _joined("order purchase invoice transaction sale sales", "date datetime timestamp dt")
            | {"date", "orderedat", "soldat", "dateofpurchase"},
            {"createdat", "datetime", "timestamp", "day", "purchasetime", "ordertime"},
        ],
        "quantity": [
            {"qty", *_joined("lineitem item order", "quantity qty")},
            {"units", *_joined("quantity qty units", "sold ordered")},
        ],
        "amount": [
            {"linetotal", "lineamount", "netsales", "salesvalue", "salesamount"},
            {"grosssales", "salesprice", "sales", "revenue"},
            {"linevalue"},
        ],
        "order_id": [_joined("order invoice transaction basket receipt", _ID), {"invoice"}],
        "status": [{"financialstatus", "eventtype"}, {"orderstatus"}, {"orderstate"}],
        "cancelled_at": [{"canceledat"}],
        "name": [_NAMED, _DESCRIBED, {"item", "product", "article"}],
        **_ATTRIBUTES,
    },
)
ITEMS = Layout(
    "items",
    "source.item_table",
    "source.item_columns",
    ("item_id",),
    {
        "item_id": [*_ITEM_ID[:2], {"id", "code"}, *_ITEM_ID[2:], {"name"}],
        "name": [_NAMED, {"title"}, _DESCRIBED, {"item", "product", "article"}],
        "available": [{"isavailable", "instock"}],
        **_ATTRIBUTES,
    },
)
EXCLUSIONS = Layout(
    "exclusions",
    "rules.exclusions",
    "",
    ("user_id",),
    {column: TRANSACTIONS.names[column] for column in _EXCLUDED_BY},
)
# A wrong pick among these changes who bought what. The rest only add detail.
_DECISIVE = {"user_id", "item_id", "purchased_at", "quantity", "available"}


def _plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.replace("#", "no")).casefold()


def _ranks(layout: Layout, column: Column) -> list[set[str]]:
    # In an order export a bare "Name" is the order's or the customer's, never the item's.
    ranks = layout.names[column]
    listed = any(_plain(column) in rank for rank in ranks)
    return (
        ranks
        if listed or (layout, column) == (TRANSACTIONS, "name")
        else [{_plain(column)}, *ranks]
    )


def resemblance(header: Sequence[str], layout: Layout, chosen: Mapping[Column, str]) -> int:
    """How many of these cells are column names that we know."""
    known = {name for column in layout.names for rank in _ranks(layout, column) for name in rank}
    return len((known | {_plain(name) for name in chosen.values()}) & set(map(_plain, header)))


def candidates(
    header: Sequence[str], layout: Layout, chosen: Mapping[Column, str]
) -> dict[Column, list[int]]:
    """For each of our columns, the positions that fit best. `chosen` is the user's own mapping."""
    plain = [_plain(name) for name in header]
    if layout is TRANSACTIONS and {"name", "lineitemname"} <= set(plain):
        chosen = {"order_id": "Name", **chosen}  # as Shopify has it
    found = {}
    for column in layout.names:
        ranks = [{_plain(chosen[column])} - {""}] if column in chosen else _ranks(layout, column)
        fits = ([n for n, name in enumerate(plain) if name in rank] for rank in ranks)
        best = next(filter(None, fits), [])
        found[column] = [n for n in best if header[n] == chosen.get(column, column)] or best
    return found


def match(
    file: str, header: Sequence[str], layout: Layout, chosen: Mapping[Column, str]
) -> dict[Column, int]:
    """The position of each column that the file has, or a question for the user."""
    found: dict[Column, int] = {}
    for column, fits in candidates(header, layout, chosen).items():
        setting = f"Set {layout.setting}.{column} in int2ba.toml to the right column's name."
        setting = setting if layout.setting else f"Name the right column {column}."
        if len(fits) == 1:
            found[column] = fits[0]
        elif fits and (column in _DECISIVE or column in chosen):
            rivals = " or ".join(f'"{header[n]}"' for n in fits)
            raise DataError(f"{file}: {column} could be the column {rivals}. {setting}")
        elif column in layout.required or chosen.get(column):
            wanted = f' "{chosen[column]}"' if chosen.get(column) else ""
            listed = ", ".join(f'"{name[:40]}"' for name in header[:40] if name)
            raise DataError(f"{file}: no column{wanted} for {column} among {listed}. {setting}")
    return found
