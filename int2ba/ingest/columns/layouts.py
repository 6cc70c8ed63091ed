"""What differs between the exports of shop systems, as one table.

A row gives only what the usual names and status words would get wrong or leave in doubt. The first
row whose marks are all in a header is taken, so the more particular rows come first.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from int2ba.ingest.columns.names import plain, spellings
from int2ba.settings import Column

BOUGHT, CANCELLED, REFUNDED, REVERSAL, NOT_A_SALE = (
    "bought",
    "cancelled",
    "refund",  # the sale's own row, marked afterwards
    "reversal",  # a row of its own that takes goods back
    "not a sale",
)


@dataclass(frozen=True)
class Layout:
    name: str
    marks: str  # columns that identify it. Here and below, "|" separates names.
    # The best first, where the others stand in if it is missing or empty. "" is for none.
    columns: Mapping[Column, str] = field(default_factory=dict)
    statuses: Mapping[str, str] = field(default_factory=dict)  # words that mean something else here
    only: Mapping[str, str] = field(default_factory=dict)  # a column, and its only sales
    on_first_row: str = ""  # statuses that stand on one row of their order
    stand_ins: tuple[str, ...] = ()
    has_summaries: bool = False  # a row with no item is no sale
    has_headings: bool = False  # the customer or item heads its rows, in an unnamed first column
    quoted: bool = True  # False if a quote in tab-separated text is a character like any other
    date_order: str | None = None
    in_utc: bool = False  # its times are, without saying so
    remedy: str = ""  # for when it lacks the customer or the item


def listed(names: str) -> list[str]:
    return [name for name in names.split("|") if name]


_WOO_STATUSES = {"pending": CANCELLED}  # the checkout was never paid
_MAGENTO_STATUSES = {
    "closed": REFUNDED,
    "pending paypal": CANCELLED,
    "paypal canceled reversal": BOUGHT,
}
_ODOO_STATUSES = {"sent": NOT_A_SALE, "new": NOT_A_SALE}
_QUICKBOOKS_SALES = "Invoice|Sales Receipt|Charge|Stmt Charge|Tax Invoice"
_QUICKBOOKS_COLUMNS: dict[Column, str] = {
    "user_id": "Customer full name|Customer|Client|Name",
    "item_id": "SKU|Product/Service full name|Product/Service|Product|Item",
    "order_id": "Num|No.",
    "price": "Sales Price",
    "name": "Product/Service full name|Product/Service|Product|Item",
}
_ODOO_COLUMNS: dict[Column, str] = {
    "user_id": "Customer|partner_id|order_partner_id|partner_id/id|Customer/ID|Customer/Email",
    "item_id": "Product/Internal Reference|Internal Reference|product_id/default_code"
    "|Product Variant|Order Lines/Product|Product|product_id|product_id/id|Product Template"
    "|Products|Product/Name",
    "purchased_at": "Order Date|date_order|Date|Creation Date|create_date",
    "quantity": "Quantity|product_uom_qty|qty|Qty Ordered|Product Quantity",
    "amount": "Order Lines/Subtotal|price_subtotal|Tax Excl.|Untaxed Total",
    "order_id": "Order Reference|Order Ref|Receipt Number|name|id",
    "name": "Order Lines/Product|Product|Product/Name|Full Product Name",
    "refunded_quantity": "",  # the refund is an order of its own
}
_AMAZON_COLUMNS: dict[Column, str] = {
    "item_id": "sku|Merchant SKU",
    "purchased_at": "purchase-date",
    "quantity": "quantity-purchased|quantity|quantity-shipped|Shipped Quantity|Dispatched Quantity",
    "amount": "item-price",
    "price": "",
    "order_id": "amazon-order-id|order-id",
    "name": "product-name|Title",
    "phone": "",
}
_WOO_LINES = "Export with a plug-in that gives a row for each item, such as Advanced Order Export."

LAYOUTS = (
    Layout(
        "Squarespace orders",
        "Order ID|Lineitem name|Lineitem variant",
        on_first_row="Financial Status|Fulfillment Status|Cancelled at",
    ),
    Layout(
        "Shopify orders",
        "Name|Lineitem name",
        {"user_id": "Customer ID|Email|Billing Phone", "order_id": "Name"},
        on_first_row="Financial Status|Fulfillment Status|Cancelled at",
    ),
    Layout(
        "Shopify orders, from Matrixify",
        "Line: Type|Line: Title",
        {
            "item_id": "Line: SKU|Line: Variant ID|Line: Name|Line: Title",
            "purchased_at": "Processed At|Created At",
            "order_id": "Name|ID",
            "name": "Line: Name|Line: Title",
        },
        only={"Line: Type": "Line Item"},
        on_first_row="Payment: Status|Order Fulfillment Status|Cancelled At",
    ),
    Layout(
        "Shopify orders, from its API",
        "financial_status|line_items.variant_id",
        {
            "item_id": "line_items.sku|line_items.variant_id",
            "order_id": "name|id",
            "name": "line_items.name|line_items.title",
        },
    ),
    Layout(
        "Shopify sales report",
        "Net items sold|Net sales",
        {
            "item_id": "Product variant SKU|Product title|Product title at time of sale",
            "order_id": "Order name|Order ID",
            "name": "Product title|Product title at time of sale",
            "variant": "Product variant title|Product variant title at time of sale",
        },
        stand_ins=("0",),
        has_summaries=True,
        remedy="Add Day, Order name, Customer ID and Product variant SKU to the report.",
    ),
    Layout(
        "Square transactions",
        "Transaction ID|Total Collected|Description",
        {"item_id": "", "name": ""},
        remedy="It has a row for each payment. Export the Items Detail CSV instead.",
    ),
    Layout(
        "Square item details",
        "Item|Qty|Price Point Name",
        {"variant": "Price Point Name", "store": "Location"},
        remedy="Export the Items Detail CSV of a shop that links its sales to customers.",
    ),
    Layout(
        "Square orders",
        "Order Date|Recipient Email|Item Name|Item Quantity",
        {
            "user_id": "Recipient Email|Recipient Phone",
            "phone": "Recipient Phone",
            "order_id": "Order",
            "amount": "Item Total Price",
        },
    ),
    Layout(
        "WooCommerce orders, from Advanced Order Export",
        "Order Status|Item Cost",
        {
            "user_id": "Customer Email|Email (Billing)|Customer User Email|Customer User ID",
            "item_id": "SKU|Variation Id|Product Id|Item Name|Product Name|Name",
            "quantity": "Quantity (- Refund)|Quantity",
            "price": "Item Cost",
            "amount": "Order Line Total (- Refund)|Order Line Total",
            "name": "Item Name|Product Name|Name",
            "listing_id": "Variation Id|Product Id",
            "phone": "Phone (Billing)",
            "refunded_quantity": "",
        },
        _WOO_STATUSES,
        stand_ins=("0",),
        has_summaries=True,
    ),
    Layout(
        "WooCommerce orders, from WebToffee",
        "order_id|item_product_id|item_quantity",
        {"item_id": "item_sku|item_product_id", "listing_id": "item_product_id"},
        _WOO_STATUSES,
        stand_ins=("0",),
    ),
    Layout(
        "WooCommerce orders, from its API",
        "date_created|line_items.variation_id",
        {
            "user_id": "billing.email|customer_id",
            "item_id": "line_items.sku|line_items.product_id",
            "purchased_at": "date_created",
            "order_id": "id|number",
            "listing_id": "line_items.product_id",
            "variant": "line_items.variation_id",
        },
        _WOO_STATUSES,
        stand_ins=("0",),
    ),
    Layout(
        "WooCommerce's analytics tables",
        "order_id|product_id|product_qty",
        {"item_id": "product_id", "amount": "product_net_revenue"},
        _WOO_STATUSES,
        stand_ins=("0",),
    ),
    Layout(
        "WooCommerce analytics", "Order #|Product(s)|Items sold", {"item_id": ""}, remedy=_WOO_LINES
    ),
    Layout(
        "Magento order items",
        "sku|qty_ordered",
        {"item_id": "sku", "order_id": "order_id|increment_id", "name": "name"},
        _MAGENTO_STATUSES,
        in_utc=True,
        remedy="Export the table sales_order too, and name it in source.orders.",
    ),
    Layout(
        "Magento's order grid",
        "Purchase Point|Purchase Date|Bill-to Name",
        remedy="Export the tables sales_order_item and sales_order into one folder, and name that.",
    ),
    Layout(
        "Etsy sold order items",
        "Sale Date|Item Name|Listing ID",
        {"item_id": "SKU|Listing ID", "order_id": "Order ID"},
        date_order="month-first",  # in every country
    ),
    Layout(
        "Etsy sold orders",
        "Sale Date|Buyer User ID|Number of Items",
        {"user_id": "Buyer User ID", "item_id": ""},
        remedy='It has a row for each order. Download the type "Order Items" instead.',
    ),
    Layout(
        "eBay orders report",
        "Buyer Username|Item Number|Item Title",
        {
            "user_id": "Buyer Username",
            "item_id": "Custom Label|Item Number",
            "purchased_at": "Sale Date",
            "price": "Sold For",
            "order_id": "Order Number|Sales Record Number",
            "listing_id": "Item Number",
            "variant": "Variation Details",
        },
        has_summaries=True,
    ),
    Layout(
        "eBay transaction report",
        "Transaction creation date|Buyer username|Item ID",
        {
            "user_id": "Buyer username",
            "item_id": "Custom label|Item ID",
            "purchased_at": "Transaction creation date",
            "amount": "Item subtotal",
            "listing_id": "Item ID",
        },
        only={"Type": "Order"},
        has_summaries=True,
    ),
    Layout(
        "Amazon orders or shipments",
        "amazon-order-id|purchase-date",
        _AMAZON_COLUMNS,
        quoted=False,
        remedy="Its All Orders report names no buyer. Use the Order report or Amazon Fulfilled "
        "Shipments, which have buyer-email.",
    ),
    Layout(
        "Amazon order report",
        "order-item-id|purchase-date|buyer-email",
        _AMAZON_COLUMNS,
        quoted=False,
    ),
    Layout(
        "Lightspeed X-Series sales",
        "Line Type|Customer Code|Details",
        {"user_id": "Customer Code", "amount": "Total", "name": "Details", "store": "Register"},
        {"saved": NOT_A_SALE, "open": NOT_A_SALE},
        only={"Line Type": "Sale Line"},
        on_first_row="Status|State",
    ),
    Layout(
        "Lightspeed R-Series sales lines",
        "ID|Description|Qty|Retail|Customer",
        {"order_id": "ID", "price": "Retail", "amount": "Subtotal"},
    ),
    *(
        Layout(
            "Odoo orders",
            marks,
            _ODOO_COLUMNS,
            _ODOO_STATUSES,
            on_first_row="Status|state",
            has_summaries=True,
        )
        for marks in (
            "Order Lines/Quantity",
            "Order Reference|Order Lines/Product",
            "Order Reference|Salesperson",
            "Order Reference|Qty Ordered",
            "partner_id|date_order",
        )
    ),
    Layout(
        "Toast item selections",
        "Menu Item|Qty|Void?",
        {
            "user_id": "Customer Id|Customer Email|Customer Phone",
            "item_id": "Item Id|Master Id|Menu Item",
            "purchased_at": "Order Date|Sent Date",
            "amount": "Net Price",
            "order_id": "Check Id|Order Id|Order #",
            "category": "Sales Category|Menu Group",
        },
        date_order="month-first",
        remedy="Its customers are in CheckDetails.csv. Name that in source.orders, or put the two "
        "files in one folder and name that.",
    ),
    Layout(
        "Toast check details",
        "Check Id|Opened Date|Item Description",
        {"item_id": "", "name": ""},
        remedy="Name ItemSelectionDetails.csv in source.transactions, and this in source.orders.",
    ),
    *(
        Layout(
            "QuickBooks sales detail",
            f"{kind}|{number}|Amount",
            _QUICKBOOKS_COLUMNS,
            only={kind: _QUICKBOOKS_SALES},
            has_summaries=True,
            has_headings=True,
            remedy="Run the report Sales by Customer Detail.",
        )
        for kind, number in (
            ("Transaction Type", "Num"),
            ("Transaction Type", "No.|Sales Price"),
            ("Type", "Num"),
        )
    ),
    Layout(
        "Google Analytics events",
        "event_name|event_timestamp|user_pseudo_id",
        {"purchased_at": "event_date|event_timestamp"},
    ),
)
UNKNOWN = Layout("", "")

# These habits of some systems are heeded in any layout, as they outlast a renaming of its columns.
NAME_ENDINGS = {" (Voided)": CANCELLED}  # on an item's name
DOUBTFUL_BESIDE = {"complete": "closed"}  # Magento's states, where "closed" is refunded

_MARKS = [(frozenset(map(plain, listed(layout.marks))), layout) for layout in LAYOUTS]


def layout_of(header: Sequence[str]) -> Layout:
    names = {name for cell in header for name in spellings(cell)}
    return next((layout for marks, layout in _MARKS if marks <= names), UNKNOWN)
