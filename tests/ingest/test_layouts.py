"""Each shop system's export, with its real column names and made-up rows.

In all of them Ana buys two teas and a jam on 4 March, and Bo a jam on the 15th. The other rows are
that system's ways to list what nobody bought.
"""

# ruff: noqa: E501

import json
from pathlib import Path

import pandas as pd
import pytest

import int2ba
from int2ba import DataError
from int2ba.ingest.columns.layouts import LAYOUTS
from tests.exports import brief, purchases, purchases_in, reading, write
from tests.shops import day as day_of

RIGHT = "ana 04 JAM 1, ana 04 TEA 2, bo 15 JAM 1"


def api_order(number, day, lines, date, of_a_line, **facts):
    items = [
        {"id": number * 10 + n, "name": sku.title(), "product_id": sku.lower(), "sku": sku}
        | {"quantity": quantity, "price": "4.000"}
        | of_a_line
        for n, (sku, quantity) in enumerate(lines.items())
    ]
    return {"id": number, date: f"2026-03-{day}T09:00:00", "line_items": items} | facts


ORDERS = [(1, "04", {"TEA": 2, "JAM": 1}), (2, "15", {"JAM": 1}), (3, "16", {"OAT": 1})]
EXPORTS = {
    "Shopify orders": """
        Name,Email,Financial Status,Paid at,Fulfillment Status,Subtotal,Shipping,Total,Created at,Lineitem quantity,Lineitem name,Lineitem price,Lineitem compare at price,Lineitem sku,Lineitem fulfillment status,Billing Name,Billing Phone,Cancelled at,Refunded Amount,Vendor,Employee,Location,Id,Risk Level,Phone,Receipt Number
        #4,bo,,,,,,,2026-03-17 09:00:00 +1000,1,Oats,3.00,,OAT,pending,,,,,Us,,,,,,
        #4,bo,pending,,unfulfilled,7,0,7,2026-03-17 09:00:00 +1000,1,Tea,4.00,,TEA,pending,Bo,,2026-03-17 10:00:00 +1000,0,Us,,,94,Low,,
        #3,bo,expired,,unfulfilled,3,0,3,2026-03-16 09:00:00 +1000,1,Oats,3.00,,OAT,pending,Bo,,,0,Us,,,93,Low,,
        #2,bo,partially_refunded,,fulfilled,3,0,3,2026-03-15 09:00:00 +1000,1,Jam,3.00,,JAM,fulfilled,Bo,,,1,Us,,,92,Low,,
        #1,ana,paid,,unfulfilled,11,0,11,2026-03-04 23:00:00 +1000,2,Tea,4.00,,TEA,pending,Ana,,,0,Us,,,91,Low,,
        #1,ana,,,,,,,2026-03-04 23:00:00 +1000,1,Jam,3.00,,,pending,,,,,Us,,,,,,""",
    "Shopify orders, from Matrixify": """
        ID,Name,Created At,Cancelled At,Processed At,Price: Total,Payment: Status,Customer: ID,Customer: Email,Top Row,Line: Type,Line: ID,Line: Product ID,Line: Title,Line: Name,Line: Variant ID,Line: SKU,Line: Quantity,Line: Price,Line: Total
        91,#1,2026-03-04 09:00:00 -0400,,2026-03-04 09:00:00 -0400,11,paid,ana,a@example.com,TRUE,Line Item,1,7,Tea,Tea,70,TEA,2,4,8
        91,#1,2026-03-04 09:00:00 -0400,,2026-03-04 09:00:00 -0400,,,ana,a@example.com,,Line Item,2,8,Jam,Jam,80,JAM,1,3,3
        91,#1,2026-03-04 09:00:00 -0400,,2026-03-04 09:00:00 -0400,,,ana,a@example.com,,Fulfillment Line,1,7,Tea,Tea,70,TEA,2,,
        91,#1,2026-03-04 09:00:00 -0400,,2026-03-04 09:00:00 -0400,,,ana,a@example.com,,Shipping Line,,,Post,Post,,,,5,5
        92,#2,2026-03-15 09:00:00 -0400,,2026-03-15 09:00:00 -0400,3,paid,bo,b@example.com,TRUE,Line Item,3,8,Jam,Jam,80,JAM,1,3,3""",
    "Shopify orders, from its API": json.dumps(
        {
            "orders": [
                api_order(
                    *order,
                    date="created_at",
                    of_a_line={"variant_id": 5},
                    financial_status="paid",
                    customer={"id": user},
                    test=order[0] == 3,
                )
                for order, user in zip(ORDERS, ("ana", "bo", "bo"), strict=True)
            ]
        }
    ),
    "Shopify sales report": """
        Day,Order name,Customer ID,Product title at time of sale,Product variant SKU,Net sales,Net items sold
        2026-03-04,#1,ana,Tea,TEA,8,2
        2026-03-04,#1,ana,Jam,JAM,3,1
        2026-03-04,#1,ana,,,0,0
        2026-03-15,#2,bo,Jam,JAM,3,1
        2026-03-15,#3,0,Jam,JAM,3,1""",
    "Squarespace orders": """
        Order ID,Email,Financial Status,Paid at,Fulfillment Status,Amount Refunded,Total,Created at,Lineitem quantity,Lineitem name,Lineitem price,Lineitem sku,Lineitem variant,Lineitem fulfillment status,Billing Name,Cancelled at
        00001,ana,PAID,,pending,0,11,2026-03-04 09:00:00 -0500,2,Tea,4.00,TEA,200g,pending,Ana,
        00001,,,,,,,,1,Jam,3.00,JAM,,pending,,
        00002,bo,PAID,,FULFILLED,0,3,2026-03-15 09:00:00 -0500,1,Jam,3.00,JAM,,FULFILLED,Bo,
        00003,bo,refunded,,pending,7,7,2026-03-16 09:00:00 -0500,1,Tea,4.00,TEA,200g,pending,Bo,
        00003,,,,,,,,1,Oats,3.00,OAT,,pending,,""",
    "Square item details": """
        Date,Time,Time Zone,Category,Item,Qty,Price Point Name,SKU,Gross Sales,Net Sales,Transaction ID,Payment ID,Details,Event Type,Location,Customer ID,Customer Name,Customer Reference ID,Unit,Count,GTIN,Itemization Type
        2026-03-04,09:00:00,London,None,TEA,2.0,Regular,,$8.00,$8.00,T1,P1,,Payment,Main,ana,,,ea,2,,Physical Good
        2026-03-04,09:00:00,London,None,JAM,1.0,Regular,,$3.00,$3.00,T1,P1,,Payment,Main,ana,,,ea,1,,Physical Good
        2026-03-15,09:00:00,London,None,JAM,2.0,Regular,,$6.00,$6.00,T2,P2,,Payment,Main,bo,Bo,,ea,2,,Physical Good
        2026-03-15,09:10:00,London,None,JAM,-1.0,Regular,,-$3.00,-$3.00,T3,P2,,Refund,Main,bo,Bo,,ea,-1,,Physical Good
        2026-03-15,09:20:00,London,None,OAT,1.0,Regular,,$3.00,$3.00,T4,P4,,Payment,Main,,", ",,ea,1,,Physical Good""",
    "Square orders": """
        Order,Order Name,Order Date,Order Total,Fulfillment Date,Fulfillment Type,Fulfillment Status,Recipient Name,Recipient Email,Recipient Phone,Item Quantity,Item Name,Item SKU,Item Variation,Item Price,Item Total Price
        A,,2026/03/04,11,,Pickup,Completed,Ana,ana,,2,Tea,TEA,Regular,4,8
        A,,2026/03/04,11,,Pickup,Completed,Ana,ana,,1,Jam,JAM,Regular,3,3
        B,,2026/03/15,3,,Pickup,,Bo,bo,,1,Jam,JAM,Regular,3,3
        C,,2026/03/15,3,,Pickup,Canceled,Bo,bo,,1,Oats,OAT,Regular,3,3""",
    "WooCommerce orders, from Advanced Order Export": """
        Order Number,Order Status,Order Date,Customer Note,First Name (Billing),State Code (Billing),Email (Billing),Phone (Billing),Order Total Amount,SKU,Item #,Item Name,Quantity (- Refund),Item Cost,Coupon Code
        1,Completed,2026-03-04 09:00,,Ana,OR,ana,,11,TEA,1,Tea,2,4,A
        ,,,,,,,,,JAM,2,Jam,1,3,B
        ,,,,,,,,,,,,,,C
        2,On hold,2026-03-15 09:00,,Bo,OR,bo,,3,JAM,1,Jam,1,3,
        3,Pending payment,2026-03-16 09:00,,Bo,OR,bo,,7,TEA,1,Tea,1,4,
        ,,,,,,,,,OAT,2,Oats,1,3,""",
    "WooCommerce orders, from WebToffee": """
        order_id,order_number,order_date,paid_date,status,order_total,transaction_id,customer_id,customer_user,customer_email,billing_email,item_product_id,item_name,item_sku,item_quantity,item_subtotal,item_total,item_refunded,item_refunded_qty
        1,1,2026-03-04 09:00:00,,completed,11,,ana,ana,a@example.com,a@example.com,7,Tea,TEA,3,12,12,4,1
        1,1,2026-03-04 09:00:00,,completed,11,,ana,ana,a@example.com,a@example.com,8,Jam,JAM,1,3,3,0,
        2,2,2026-03-15 09:00:00,,processing,3,,bo,bo,b@example.com,b@example.com,8,Jam,,1,3,3,0,
        3,3,2026-03-16 09:00:00,,pending,3,,bo,bo,b@example.com,b@example.com,9,Oats,OAT,1,3,3,0,
        4,4,2026-03-16 09:00:00,,completed,3,,0,0,,c@example.com,9,Oats,OAT,1,3,3,0,""",
    "WooCommerce orders, from its API": json.dumps(
        [
            api_order(
                *order,
                date="date_created",
                of_a_line={"variation_id": 0},
                status=status,
                customer_id=0,
                billing={"email": user},
            )
            for order, user, status in zip(
                ORDERS, ("ana", "bo", "bo"), ("completed", "processing", "pending"), strict=True
            )
        ]
    ),
    "WooCommerce's analytics tables": (
        """order_item_id,order_id,product_id,variation_id,customer_id,date_created,product_qty,product_net_revenue
        1,1,TEA,0,ana,2026-03-04 09:00:00,2,8
        2,1,JAM,0,ana,2026-03-04 09:00:00,1,3
        3,2,JAM,0,bo,2026-03-15 09:00:00,1,3
        4,3,OAT,0,bo,2026-03-16 09:00:00,1,3""",
        """order_id,parent_id,date_created,date_created_gmt,num_items_sold,total_sales,status,customer_id
        1,0,2026-03-04 09:00:00,2026-03-04 09:00:00,3,11,wc-completed,ana
        2,0,2026-03-15 09:00:00,2026-03-15 09:00:00,1,3,wc-processing,bo
        3,0,2026-03-16 09:00:00,2026-03-16 09:00:00,1,3,wc-pending,bo""",
    ),
    "Magento order items": (
        """item_id,order_id,parent_item_id,store_id,created_at,product_id,product_type,sku,name,description,qty_backordered,qty_canceled,qty_invoiced,qty_ordered,qty_refunded,qty_shipped,price,row_total
        11,1,,1,2026-03-04 09:00:00,5,configurable,TEA,Tea,,,0.0000,2.0000,3.0000,1.0000,2.0000,4.0000,12.0000
        12,1,11,1,2026-03-04 09:00:00,6,simple,TEA,Tea-200g,,,0.0000,2.0000,3.0000,0.0000,0.0000,0.0000,0.0000
        13,1,,1,2026-03-04 09:00:00,7,bundle,JAM,Jams,,,0.0000,1.0000,1.0000,0.0000,1.0000,3.0000,3.0000
        14,1,13,1,2026-03-04 09:00:00,8,simple,PLUM,Plum,,,0.0000,1.0000,1.0000,0.0000,1.0000,3.0000,3.0000
        15,2,,1,2026-03-15 09:00:00,7,simple,JAM,Jams,,,0.0000,1.0000,1.0000,0.0000,1.0000,3.0000,3.0000
        16,2,,1,2026-03-15 09:00:00,9,simple,OAT,Oats,,,1.0000,0.0000,1.0000,0.0000,0.0000,3.0000,3.0000
        17,3,,1,2026-03-16 09:00:00,9,simple,OAT,Oats,,,0.0000,1.0000,1.0000,0.0000,1.0000,3.0000,3.0000
        18,4,,1,2026-03-16 09:00:00,9,simple,OAT,Oats,,,0.0000,0.0000,1.0000,0.0000,0.0000,3.0000,3.0000""",
        """entity_id,state,status,store_id,customer_id,grand_total,total_qty_ordered,increment_id,customer_email,created_at
        1,complete,complete,1,ana,11,4,000000004,a@example.com,2026-03-04 09:00:00
        2,new,pending,1,bo,3,2,000000003,b@example.com,2026-03-15 09:00:00
        3,closed,closed,1,bo,3,1,000000002,b@example.com,2026-03-16 09:00:00
        4,payment_review,fraud,1,bo,3,1,000000001,b@example.com,2026-03-16 09:00:00""",
    ),
    "Etsy sold order items": """
        Sale Date,Item Name,Buyer,Quantity,Price,Item Total,Transaction ID,Listing ID,Date Paid,Ship Name,Ship State,Order ID,Variations,Order Type,Listings Type,Payment Type,SKU
        03/04/26,"Tea, green | loose",ana,2,4.00,8,801,501,03/04/2026,Ana,OR,901,,online,listing,online_cc,
        03/04/26,Jam,ana,1,3.00,3,802,502,03/04/2026,Ana,OR,901,,online,listing,online_cc,
        03/15/26,Plum jam,bo,1,3.00,3,803,502,03/15/2026,Bo,OR,902,,online,listing,online_cc,JAM
        03/15/26,Green tea,,1,4.00,4,804,501,03/15/2026,Cy,OR,903,,online,listing,online_cc,TEA""",
    "eBay orders report": """
        ,,,,,
        Sales Record Number,Order Number,Buyer Username,Buyer Name,Buyer Email,Buyer State,Item Number,Item Title,Custom Label,Quantity,Sold For,Tax Status,Total Price,Sale Date,Paid On Date,Transaction ID,Variation Details
        "","","","","","","","","","","","","","","","",""
        101,01-1,ana,Ana,a@example.com,OR,,,,3,$11.00,,$11.00,Mar-04-26,Mar-04-26,,
        101,01-1,ana,,,,501,Tea,TEA,2,$4.00,,,Mar-04-26,,801,
        101,01-1,ana,,,,502,Jam,,1,$3.00,,,Mar-04-26,,802,
        102,01-2,bo,Bo,Invalid Request,OR,502,Plum jam,JAM,1,$3.00,,$3.00,Mar-15-26,Mar-15-26,803,

        2,record(s) downloaded,
        Seller ID : shop""",
    "eBay transaction report": """
        --,--,--
        Transaction report
        Start date,Mar-01-2026 00:00:00 AM PDT
        Transaction creation date,Type,Order number,Buyer username,Buyer name,Net amount,Payout status,Item ID,Transaction ID,Item title,Custom label,Quantity,Item subtotal,Description
        "Mar 4, 2026",Order,01-1,ana,Ana,10,Funds sent,--,--,--,--,--,--,--
        "Mar 4, 2026",Order,01-1,ana,Ana,--,--,501,801,Tea,TEA,2,8,--
        "Mar 4, 2026",Order,01-1,ana,Ana,--,--,502,802,Jam,JAM,1,3,--
        "Mar 5, 2026",Shipping label,01-1,ana,Ana,-4,--,501,--,Tea,--,--,--,Post
        "Mar 15, 2026",Order,01-2,bo,Bo,2,--,502,803,Jam,--,1,3,--
        "Mar 15, 2026",Hold,01-2,bo,Bo,-2,--,502,803,Jam,JAM,1,3,--
        "Mar 16, 2026",Refund,01-2,bo,Bo,-1,--,--,--,--,--,--,--,--
        "Mar 17, 2026",Payout,--,--,--,-8,Funds sent,--,--,--,--,--,--,--""",
    "Amazon order report": """
        order-id|order-item-id|purchase-date|payments-date|buyer-email|buyer-name|sku|product-name|quantity-purchased|item-price|ship-state
        111-1|801|2026-03-04T09:00:00-08:00||ana|Ana|TEA|"Tea 12|2|8.00|OR
        111-1|802|2026-03-04T09:00:00-08:00||ana|Ana|JAM|Jam|1|3.00|OR
        111-2|803|2026-03-15T09:00:00-08:00||bo|Bo|JAM|Jam|1|3.00""".replace("|", "\t"),
    "Amazon orders or shipments": """
        Amazon Order Id,Shipment ID,Shipment Item Id,Amazon Order Item Id,Purchase Date,Shipment Date,Buyer Email,Merchant SKU,Title,Shipped Quantity,Item Price
        111-1,S1,1,801,2026-03-04T09:00:00+00:00,2026-03-05T09:00:00+00:00,ana,TEA,"Tea, green",1,4.00
        111-1,S2,2,801,2026-03-04T09:00:00+00:00,2026-03-06T09:00:00+00:00,ana,TEA,"Tea, green",1,4.00
        111-1,S2,3,802,2026-03-04T09:00:00+00:00,2026-03-06T09:00:00+00:00,ana,JAM,Jam,1,3.00
        111-2,S3,4,803,2026-03-15T09:00:00+00:00,2026-03-16T09:00:00+00:00,bo,JAM,Jam,1,3.00""",
    "Lightspeed X-Series sales": """
        Date,Receipt Number,Line Type,Customer Code,Customer Name,Note,Quantity,Subtotal,Total,Paid,Details,Register,User,Status,Sku
        2026-03-04 09:00:00,1,Sale,ana,Ana,,3,11,11,,2 X Tea + 1 X Jam,Till 1,Sam,CLOSED,
        2026-03-04 09:00:00,1,Sale Line,,,,2,4,8,,Tea,,,,TEA
        2026-03-04 09:00:00,1,Sale Line,,,,1,3,3,,Jam,,,,JAM
        2026-03-04 09:00:00,1,Payment,,,,,,,11,Cash,,,,
        2026-03-04 09:00:00,1,Sale,,,,1,3,3,,1 X Oats,Till 2,Sam,CLOSED,
        2026-03-04 09:00:00,1,Sale Line,,,,1,3,3,,Oats,,,,OAT
        2026-03-15 09:00:00,2,Sale,bo,Bo,,1,3,3,,1 X Jam,Till 1,Sam,ONACCOUNT,
        2026-03-15 09:00:00,2,Sale Line,,,,1,3,3,,Jam,,,,JAM
        2026-03-15 10:00:00,3,Sale,bo,Bo,,1,3,3,,1 X Oats,Till 1,Sam,VOIDED,
        2026-03-15 10:00:00,3,Sale Line,,,,1,3,3,,Oats,,,,OAT
        2026-03-15 11:00:00,4,Sale,bo,Bo,,1,3,3,,1 X Oats,Till 1,Sam,SAVED,
        2026-03-15 11:00:00,4,Sale Line,,,,1,3,3,,Oats,,,,OAT""",
    "Lightspeed R-Series sales lines": """
        ID,Date,Description,Qty,Retail,Subtotal,Discount,Tax,Total,Customer,Source
        1,2026-03-04,TEA,2,$4.00,$8.00,0%,0%,$8.00,ana,
        1,2026-03-04,JAM,1,$3.00,$3.00,0%,0%,$3.00,ana,
        2,2026-03-15,JAM,1,$3.00,$3.00,0%,0%,$3.00,bo,
        3,2026-03-15,OAT,1,$3.00,$3.00,0%,0%,$3.00,,""",
    "Odoo orders": """
        Order Reference,Order Date,Customer,Salesperson,Total,Status,Invoice Status,Order Lines/Product,Order Lines/Description,Order Lines/Quantity,Order Lines/Delivery Quantity,Order Lines/Unit Price
        S00001,2026-03-04 09:00:00,ana,Sam,11,Sales Order,Nothing to Invoice,,Drinks,0,0,0
        ,,,,,,,TEA,Tea,2,0,4
        ,,,,,,,JAM,Jam,1,0,3
        S00002,2026-03-15 09:00:00,bo,Sam,3,Locked,Fully Invoiced,JAM,Jam,1,1,3
        S00003,2026-03-16 09:00:00,bo,Sam,7,Quotation Sent,Nothing to Invoice,TEA,Tea,1,0,4
        ,,,,,,,OAT,Oats,1,0,3""",
    "Odoo orders ": """
        id,name,partner_id,user_id,date_order,order_line/product_id,order_line/name,order_line/product_uom_qty,order_line/price_unit
        __export__.sale_order_1,S00001,ana,Sam,2026-03-04 09:00:00,TEA,Tea,2,4
        ,,,,,JAM,Jam,1,3
        __export__.sale_order_2,S00002,bo,Sam,2026-03-15 09:00:00,JAM,Jam,1,3""",
    "Toast item selections": (
        """Location,Order Id,Order #,Sent Date,Order Date,Check Id,Server,Item Selection Id,Item Id,Master Id,SKU,Menu Item,Menu Group,Sales Category,Gross Price,Net Price,Qty,Void?,Deferred
        Main,71,1,3/4/26 5:20 PM,3/4/26 5:18 PM,81,Sam,1,TEA,1,,Tea,Hot,Drinks,8,8,2.0,false,false
        Main,71,1,3/4/26 5:20 PM,3/4/26 5:18 PM,81,Sam,2,JAM,2,,Jam,Sides,Food,3,3,1.0,false,false
        Main,71,1,3/4/26 5:20 PM,3/4/26 5:18 PM,81,Sam,3,OAT,3,,Oats,Sides,Food,3,3,1.0,true,false
        Main,71,1,3/4/26 5:20 PM,3/4/26 5:18 PM,82,Sam,4,OAT,3,,Oats,Sides,Food,3,3,1.0,false,false
        Main,72,1,3/15/26 1:05 PM,3/15/26 1:00 PM,83,Sam,5,JAM,2,,Jam,Sides,Food,3,3,1.0,false,false
        Main,73,2,3/15/26 1:05 PM,3/15/26 1:00 PM,84,Sam,6,OAT,3,,Oats,Sides,Food,3,3,1.0,false,false""",
        """Customer Id,Customer,Customer Phone,Customer Email,Opened Date,Opened Time,Item Description,Server,Check Id,Check #,Total
        ana,Ana,,,03/04/26,05:18 PM,"Tea, Jam",Sam,81,1,11
        ,,,,03/04/26,05:18 PM,Oats,Sam,82,2,3
        bo,Bo,,,03/15/26,01:00 PM,Jam,Sam,83,1,3
        bo,Bo,,,03/15/26,01:00 PM,Oats,Sam,84,2,3""",
        """Location,Order Id,Order #,Checks,Opened,# of Guests,Server,Amount,Total,Voided,Paid,Closed
        Main,71,1,"1, 2",3/4/26 5:18 PM,2,Sam,14,14,false,,
        Main,72,1,1,3/15/26 1:00 PM,1,Sam,3,3,false,,
        Main,73,2,2,3/15/26 1:00 PM,1,Sam,3,3,true,,""",
    ),
    "QuickBooks sales detail": """
        The Shop,,,,,,,,,
        Sales by Product/Service Detail,,,,,,,,,
        All Dates,,,,,,,,,

        ,Transaction date,Transaction type,Num,Customer full name,Description,Quantity,Sales price,Amount,Balance
        Food,,,,,,,,,
        JAM,,,,,,,,,
        ,03/04/2026,Invoice,1,ana,Jam,1.00,3.00,3.00,3.00
        ,03/15/2026,Sales Receipt,2,bo,Jam,2.00,3.00,6.00,9.00
        ,03/15/2026,Credit Memo,3,bo,Jam,1.00,3.00,-3.00,6.00
        Total for JAM,,,,,,2.00,,$6.00,
        Total for Food,,,,,,2.00,,$6.00,
        TEA,,,,,,,,,
        ,03/04/2026,Invoice,1,ana,Tea,2.00,4.00,8.00,8.00
        Total for TEA,,,,,,2.00,,$8.00,
        Not Specified,,,,,,,,,
        ,03/04/2026,Invoice,1,ana,Thank you,,,0.00,0.00
        TOTAL,,,,,,4.00,,$14.00,

        "Accrual Basis Wednesday, April 01, 2026 09:00 AM GMT-05:00",,,,,,,,,""",
    "QuickBooks sales detail ": """
        ,"Type","Date","Num","Memo","Name","Item","Qty","Sales Price","Amount","Balance"
        "ana",,,,,,,,,,
        ,"Invoice","03/04/2026","1","Tea","ana","TEA",2,4.00,8.00,8.00
        ,"Invoice","03/04/2026","1","Jam","ana","JAM",1,3.00,3.00,11.00
        "Total ana",,,,,,,3,,11.00,11.00
        "bo",,,,,,,,,,
        ,"Sales Receipt","03/15/2026","2","Jam","bo","JAM",1,3.00,3.00,3.00
        ,"Sales Order","03/16/2026","3","Oats","bo","OAT",1,3.00,3.00,6.00""",
    "Google Analytics events": "\n".join(
        json.dumps(
            {
                "event_date": f"202603{day}",
                "event_timestamp": 1772614800000000,
                "event_name": event,
                "event_params": [{"key": "page", "value": {"string_value": "/"}}],
                "user_id": user,
                "user_pseudo_id": f"{user}.1",
                "ecommerce": {"transaction_id": number if event == "purchase" else "(not set)"},
                "items": [
                    {"item_id": sku, "item_name": sku, "quantity": n} for sku, n in lines.items()
                ],
            }
        )
        for (number, day, lines), user, last in zip(
            ORDERS, ("ana", "bo", "bo"), ("purchase", "purchase", "add_payment_info"), strict=True
        )
        for event in ("view_item", "add_to_cart", "begin_checkout", last)
    ),
}
HALVES = {
    "Square transactions": (
        "Date,Net Sales,Total Collected,Transaction ID,Description,Customer ID",
        "Items Detail",
    ),
    "WooCommerce analytics": (
        "Date,Order #,Status,Customer,Product(s),Items sold",
        "Advanced Order Export",
    ),
    "Magento's order grid": (
        "ID,Purchase Point,Purchase Date,Bill-to Name,Status,Customer Email",
        "sales_order_item",
    ),
    "Etsy sold orders": (
        "Sale Date,Order ID,Buyer User ID,Number of Items,Buyer,SKU",
        "Order Items",
    ),
    "Amazon orders or shipments": (
        "amazon-order-id,purchase-date,order-status,sku,quantity",
        "buyer-email",
    ),
    "Toast item selections": ("Order Id,Order Date,Check Id,Menu Item,Qty,Void?", "CheckDetails"),
    "Toast check details": (
        "Customer Id,Opened Date,Item Description,Check Id",
        "ItemSelectionDetails",
    ),
}


@pytest.mark.parametrize("layout", EXPORTS)
def test_an_export_is_read_as_it_comes(layout):
    texts = EXPORTS[layout] if isinstance(EXPORTS[layout], tuple) else [EXPORTS[layout]]
    for n, text in enumerate(texts):
        write(f"export/{n}.{'json' if text[0] in '[{' else 'csv'}", text)
    with reading("export") as (db, account):
        assert [r.staged.header.layout.name for r in account.transactions] == [layout.strip()]
        assert not account.warnings() and not len(db.table("line_counts").filter("broken"))
        prices = db.sql("select distinct item_id, price from purchases where price > 0").fetchall()
        assert dict(prices).get("TEA", 4) == 4
        assert brief(purchases_in(db)) == RIGHT


@pytest.mark.parametrize("layout", HALVES)
def test_a_report_that_cannot_say_who_bought_what_names_the_one_that_can(layout):
    header, remedy = HALVES[layout]
    with pytest.raises(DataError, match=f"laid out as {layout}.*{remedy}"):
        purchases(write("orders.csv", header))


def test_every_layout_is_tried():
    assert {layout.name for layout in LAYOUTS} == {*map(str.strip, EXPORTS), *HALVES}


def test_a_layout_knows_the_order_of_its_dates():
    rows = EXPORTS["Etsy sold order items"].split("\n")[:3]
    assert brief(purchases(write("orders.csv", "\n".join(rows)))) == "ana 04 501 2"


@pytest.mark.slow
def test_a_night_plans_the_same_from_a_shops_own_exports_as_from_clean_rows(shop):
    clean = shop.frame.sort_values(["purchased_at", "user_id"], ignore_index=True)
    order = clean.groupby(["purchased_at", "user_id"]).ngroup() + 1
    lines = pd.DataFrame(
        {
            "Order ID": order,
            "Email": clean.user_id,
            "Financial Status": "PAID",
            "Created at": clean.purchased_at,
            "Lineitem quantity": clean.quantity,
            "Lineitem name": clean.item_id,
            "Lineitem variant": None,
        }
    )
    cancelled = lines.assign(
        **{"Order ID": -order, "Financial Status": "refunded", "Lineitem name": "Oats"}
    )
    walk_ins = lines.assign(**{"Order ID": order + 100_000, "Email": "walk-in"})
    lines = pd.concat([lines, cancelled, walk_ins], ignore_index=True)
    day = lines["Created at"]
    lines.loc[lines["Order ID"].duplicated(), ["Email", "Financial Status", "Created at"]] = None
    Path("export").mkdir()
    lines[day < day_of(60)].to_csv("export/1.csv", index=False)
    lines[day >= day_of(30)].to_csv("export/2.csv", index=False, sep=";")

    plans = [
        int2ba.run(source, home=home, model="buy-again").next_baskets[
            ["user_id", "rank", "item_id", "probability"]
        ]
        for home, source in (("a", clean.drop(columns="amount")), ("b", "export"))
    ]
    assert len(plans[0]) and plans[0].equals(plans[1])
