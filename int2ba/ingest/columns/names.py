"""The names that exports give to the customer, the item, the date and so on."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

from int2ba.settings import Column

Ranks = list[set[str]]  # from the most to the least telling


def joined(first: str, second: str) -> set[str]:
    """Every word of the first before every word of the second. "_" is no word."""
    return {(a + b).replace("_", "") for a, b in product(first.split(), second.split())}


def words(text: str) -> set[str]:
    return set(text.split())


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.replace("#", "no")).casefold()


_ENVELOPE = re.compile(
    r"(?i)^((orders?|data|properties|ecommerce|payload|results?|edges|nodes?)\.)+"
)
_OF_A_LINE = re.compile(
    r"(?i)^((line[ _]?items?|order[ _]?(lines?|items?)|lines?|items?|products?|variants|basket"
    r"|cart|details|entries|positions)\s*[./:]\s*((edges|nodes?)\.)*)+"
)


_ID_OF_A_LINE = "idofaline"  # as in `line_items.id`, which can be the line's own or the product's


def is_of_a_line(name: str) -> bool:
    """As `line_items.sku`, `Order Lines/Product` or `Item status` are."""
    return bool(_OF_A_LINE.match(name)) or plain(name).startswith(("item", "line"))


@lru_cache(maxsize=4096)
def spellings(name: str) -> frozenset[str]:
    """What a column's name may stand for: `line_items.name` is also an item's name."""
    inner = _ENVELOPE.sub("", name)
    field = _OF_A_LINE.sub("", inner)
    as_field = () if field == inner else (field, _ID_OF_A_LINE if field == "id" else f"item{field}")
    return frozenset(map(plain, (name, inner, *as_field)))


_ID = "id number no nr num code key"
_CUSTOMER = "customer client member household shopper cust buyer"
_NAMED = joined("item product article lineitem", "name title") | {"menuitem"}
_DESCRIBED = {"description", *joined("item product article", "description desc")}
_GOODS = words("item product article productservice")
_ITEM_IDS = [
    joined("item product sku stock article", _ID)
    | joined("_ lineitem variant item product productvariant seller merchant", "sku"),
    words("barcode ean upc gtin"),
]
_ATTRIBUTES: dict[Column, Ranks] = {
    "category": [
        {"category"},
        joined("item product", "category"),
        {"productsubclass", "subcategory"},
    ],
    "department": [{"department"}, {"dept", "productdepartment"}],
    "brand": [{"brand"}, words("brandname productbrand itembrand vendor")],
    "price": [{"price"}, words("unitprice lineitemprice itemprice priceperunit priceunit")],
}
_RETURNED = "refunded returned"

EMAILS = joined(f"_ {_CUSTOMER} user billing shipping contact", "email emailaddress")
EMAILS |= {"emailbilling"}
PHONES = joined(f"_ {_CUSTOMER} contact", "phone phonenumber phoneno mobile telephone")
PEOPLES_NAMES = joined(_CUSTOMER, "name fullname")
LISTS_OF_ITEMS = words("items products skus")
ITEMS_NAMES = _GOODS | _NAMED | _DESCRIBED | LISTS_OF_ITEMS
# On a till the user is the clerk, and in many databases an item is a line of an order.
MAY_BE_STAFF = joined("user", f"_ name email {_ID}")
MAY_BE_LINES = joined("item", _ID) | {_ID_OF_A_LINE}
LOOKS_LIKE_QUANTITY = re.compile(
    "quantit|qty|qnty|^qt[eéd]|menge$|^anzahl|cantidad|quantidade|^aantal|^antal|^ilo[sś][cć]|数量"
    "|^(pcs|pieces|count|stück|stk|unidades|(number|amount|items)(sold|ordered))$"
    "|^(items|cases|nos|sold|ordered|itemcount|(num|noof|numberof)(items|units))$"
)
COUNTS_SOMETHING_ELSE = re.compile(
    r"stock|hand|avail|pack|case|box|per|min|max|total|back|remain|unit|uom|type|discount"
    r"|^(qty|quantity)?(refund|return|cancel)|(refunded|returned|cancell?ed)(qty|quantity)?$"
    "|^(items|nos|sold|ordered)$|^itemcount|^(num|noof|numberof)(items|units)"
)


@dataclass(frozen=True, eq=False)
class Schema:
    """One of the tables that we read, and the names of its columns."""

    table: str
    table_setting: str
    setting: str
    required: tuple[Column, ...]
    names: Mapping[Column, Ranks]


TRANSACTIONS = Schema(
    "transactions",
    "source.table",
    "source.columns",
    ("user_id", "item_id", "purchased_at"),
    {
        "user_id": [
            joined(f"{_CUSTOMER} user", _ID),
            words(f"{_CUSTOMER} user"),
            {"email", "emailaddress", *joined(f"{_CUSTOMER} user", "email")},
            joined(_CUSTOMER, "uniqueid username userid")
            | joined("loyalty loyaltycard visitor", _ID)
            | {"loyaltycard", "userpseudoid"},
            EMAILS,
            PHONES,
            PEOPLES_NAMES | {"username"},
        ],
        "item_id": [
            *_ITEM_IDS,
            {"listingid", "asin", _ID_OF_A_LINE},
            _GOODS,
            _NAMED,
            _DESCRIBED,
            ITEMS_NAMES,
        ],
        "purchased_at": [
            {"purchasedat"},
            joined("order purchase invoice transaction sale sales", "date datetime timestamp dt")
            | words("date orderedat soldat dateofpurchase"),
            words("createdat datetime timestamp day purchasetime ordertime"),
            words("dateorder datecreated createdon eventdate orderpurchasetimestamp receiptdate"),
            words("eventtime eventtimestamp transactiontime businessdate processedat paidat"),
            joined("date orderdate createdat datecreated timestamp", "utc gmt"),
            words("dt ds"),
            {"time"},
        ],
        "quantity": [
            {"quantity"},
            {"qty", *joined("lineitem item order", "quantity qty")},
            {"units", *joined("quantity qty units", "sold ordered purchased")},
            joined("ordered sold net product", "quantity qty") | {"netitemssold"},
        ],
        "amount": [
            {"amount"},
            words("linetotal lineamount netsales salesvalue salesamount"),
            words("grosssales salesprice sales revenue"),
            words("linevalue rowtotal itemtotal itemrevenue"),
        ],
        "order_id": [
            {"orderid"},
            joined("order", f"{_ID} ref reference"),
            joined("invoice basket receipt", _ID),
            joined("transaction", _ID),
            words("invoice receipt order ordername") | joined("ticket sale check", _ID),
        ],
        "name": [_NAMED, _DESCRIBED, _GOODS],
        **_ATTRIBUTES,
        "phone": [{"phone"}, PHONES],
        "listing_id": [joined("variant variation", "id"), {"listingid", "asin"}],
        "variant": [joined("_ item lineitem", "variant variation variations") | {"varianttitle"}],
        "store": [
            joined("store branch outlet location shop", "_ id no number code name")
            | joined("register till terminal", "_ id no number")
            | {"channel", "saleschannel"}
        ],
        "time": [joined("_ order sale transaction", "time")],
        "line_id": [joined("line lineitem orderitem orderline", "id"), {"itemid", _ID_OF_A_LINE}],
        "parent_line_id": [joined("parent", "itemid lineid")],
        "product_type": [{"producttype"}],
        "cancelled_quantity": [
            joined("qty quantity", "canceled cancelled")
            | joined("canceled cancelled", "qty quantity")
        ],
        "refunded_quantity": [
            joined("qty quantity", _RETURNED) | joined(f"{_RETURNED} itemrefunded", "qty quantity")
        ],
    },
)
ITEMS = Schema(
    "items",
    "source.item_table",
    "source.item_columns",
    ("item_id",),
    {
        "item_id": [*_ITEM_IDS, {"id", "code"}, _GOODS, _NAMED, _DESCRIBED, {"name"}],
        "name": [{"name"}, _NAMED, {"title"}, _DESCRIBED, _GOODS],
        "available": [{"available"}, {"isavailable", "instock"}],
        **_ATTRIBUTES,
    },
)
CONTACTS = Schema(
    "contacts",
    "--contacts",
    "",
    ("user_id",),
    {"user_id": [*TRANSACTIONS.names["user_id"], {"id", "externalid"}]},
)
_EXCLUDED_BY: tuple[Column, ...] = ("user_id", "item_id", "category", "department")
EXCLUSIONS = Schema(
    "exclusions",
    "rules.exclusions",
    "",
    ("user_id",),
    {column: TRANSACTIONS.names[column] for column in _EXCLUDED_BY},
)
