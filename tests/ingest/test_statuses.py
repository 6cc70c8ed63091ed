"""What was not bought does not count, and what says so reaches no further than it should."""

import pytest

from int2ba import DataError
from tests.exports import (
    bought,
    brief,
    left_out,
    left_out_of,
    purchases,
    purchases_in,
    reading,
    write,
)


def kept(column, values, **source):
    rows = "".join(f"c,{value or 'blank'} item,2026-03-14,{value}\n" for value in values)
    found = purchases(write("orders.csv", f"customer,sku,date,{column}\n{rows}"), **source)
    return {row[2].removesuffix(" item") for row in found}


@pytest.mark.parametrize(
    ("column", "purchases", "others"),
    [
        (
            "Order Status",
            "wc-completed|pending|on-hold|partially_refunded|Not Returned|cancel requested|None",
            "wc-cancelled|CANCELED|Suspected Fraud|expired|Pending payment|checkout-draft|Storniert"
            "|Annulée|Shipped - Returned to Seller|chargeback|Quotation|trash",
        ),
        (
            "event_type",
            "purchase|Order Completed",
            "view|AddToCart|begin_checkout|detail|payment|xyz",
        ),
        ("event", "transaction", "view|addtocart"),
        ("Event Type", "Payment", "Refund"),
        ("Transaction Type", "Invoice|Sales Receipt", "Estimate|Credit Memo|Payment|Journal Entry"),
        ("Transaction Type", "Cash|Check|Transfer", "Void"),
        ("Line Type", "Item|Service", "Sale|Tax|Shipping|Payment"),
        ("Type", "Red|White|Deposit|Sparkling|Cart", ""),
        ("Event", "A View from the Bridge|Hamlet|Cats", ""),
        ("State", "OR|Void|Texas", ""),
        ("Transaction Type", "Sale|Service", "Purchase"),
        ("Is Void", "N|FALSE|0", "Y|TRUE|1|x|Voided|2026-03-15"),
        ("order_status_name", "Shipped|Fraud check passed", "Cancelled"),
        ("Pmt Status", "Paid", "Declined"),
        ("Member status", "Active|Expired", ""),
        ("Return Status", "Rejected|Cancelled|Requested", "Approved"),
        ("purchased", "1", "0"),
        ("Refunded", "0|1|12.50", ""),
        ("Cancelled at", "0000-00-00 00:00:00|None|-", "2026-03-15 10:00"),
    ],
)
def test_only_purchases_count(column, purchases, others):
    values = [*purchases.split("|"), *filter(None, others.split("|"))]
    assert kept(column, values) == set(purchases.split("|"))


def test_settings_correct_a_status_and_end_the_warning():
    values = ["paid", "On Hold", "expired", "zzz"]
    assert kept("status", values) == {"paid", "On Hold", "zzz"}
    with reading("orders.csv") as (_, account):
        assert len(account.warnings()) == 1
    own = {"bought": ["Expired"], "not_bought": ["on-hold", "zzz"]}
    assert kept("status", values, **own) == {"paid", "expired"}
    with reading("orders.csv", **own) as (_, account):
        assert not account.warnings(own["not_bought"])
        assert "which no status column has" in account.warnings(["lapsed"])[0]
    assert kept("status", values, columns={"status": ""}) == set(values)
    assert kept("Lage", values, columns={"status": "lage"}) == {"paid", "On Hold", "zzz"}


def test_one_systems_habits_are_heeded_under_any_column_names():
    rows = """customer,sku,item name,date,status,order status
        a,T,Tea (Voided),2026-03-14,complete,paid
        a,J,Jam,2026-03-14,closed,closed"""
    with reading(write("orders.csv", rows)) as (db, account):
        assert (brief(purchases_in(db)), left_out_of(db)) == ("a 14 J 1", {"cancelled": 1})
        assert [(s.column, s.value) for s in account.statuses if s.is_guess] == [
            ("status", "closed")
        ]


def test_only_an_undone_order_reverses_a_purchase_in_a_log_of_events():
    for event, right in (("cart_abandoned", "a 14 TEA 1"), ("Order Refunded", "")):
        rows = f"a,TEA,2026-03-14,Order Completed\na,TEA,2026-03-14,{event}"
        assert bought(f"user_id,item_id,date,event\n{rows}") == right


def test_statuses_and_events_in_code_are_a_question():
    with pytest.raises(DataError, match=r'"Order status" are purchases.*source\.not_bought'):
        kept("Order status", "AX")
    assert kept("Order status", "AX", not_bought="x") == {"A"}
    with pytest.raises(DataError, match='"Type" are purchases'):
        kept("Type", "SR")
    assert kept("Type", "SML") == set("SML")
    with pytest.raises(DataError, match=r'"behavior_type" are purchases.*source\.bought'):
        kept("behavior_type", "1234")
    assert kept("behavior_type", "1234", bought=[4]) == {"4"}


HEADER = "receipt,customer,date,sku,qty,amount,status\n"


@pytest.mark.parametrize(
    ("rows", "right"),
    [
        ("1,a,14,TEA,74215,9,\nC2,a,14,TEA,-74215,-9,\n3,a,14,JAM,1,3,", "a 14 JAM 1"),
        ("1,a,14,TEA,2,4,\n1,a,14,TEA,1,2,\n2,a,14,TEA,-2,-4,", "a 14 TEA 1"),
        ("1,a,14,TEA,1,2,\n2,a,15,TEA,-1,-2,\n3,b,14,TEA,-1,-2,", "a 14 TEA 1"),
        ("1,a,14,TEA,3,6,sale\n2,a,14,TEA,1,2,return", "a 14 TEA 2"),
        ("1,a,14,TEA,1,2,refunded\n2,a,14,TEA,1,2,paid", "a 14 TEA 1"),
        ("1,a,14,TEA,1,2,void\n1,a,14,TEA,-1,-2,void\n2,a,14,TEA,1,2,paid", "a 14 TEA 1"),
        ("1,a,14,TEA,1,2,\n1,a,14,JAM,1,3,\n2,a,14,TEA,1,-2,\n2,a,14,JAM,1,-0.5,", "a 14 JAM 1"),
        ("1,a,14,TEA,1,-2,\n2,a,14,JAM,1,-3,", "a 14 JAM 1, a 14 TEA 1"),
    ],
    ids=[
        "whole",
        "part",
        "other day",
        "by its type",
        "ordered again",
        "rung again",
        "by its amount",
        "ledger",
    ],
)
def test_a_reversal_nets_out_on_its_own_day(rows, right):
    assert (
        bought(HEADER + rows.replace(",14,", ",2026-03-14,").replace(",15,", ",2026-03-15,"))
        == right
    )


@pytest.mark.parametrize(
    ("rows", "right"),
    [
        # A void, and other sales with its receipt number
        ("1,a,14,TEA,1,2,void\n1,b,14,JAM,1,3,\n1,a,15,JAM,1,3,", "a 15 JAM 1, b 14 JAM 1"),
        # One line of an order
        ("1,a,14,TEA,1,2,returned\n1,a,14,JAM,1,3,", "a 14 JAM 1"),
        ("1,a,14,TEA,1,2,\n1,a,14,JAM,1,3,void", "a 14 TEA 1"),
        ("1,a,14,TEA,1,2,void\n1,a,14,JAM,1,3,\n2,b,14,JAM,1,3,", "a 14 JAM 1, b 14 JAM 1"),
        ("1,a,14,TEA,1,2,cancelled\n1,a,14,JAM,1,3,shipped", "a 14 JAM 1"),
        # Every order has its status on its first row
        (
            "1,a,14,TEA,1,2,void\n1,a,14,JAM,1,3,\n1,b,14,TEA,1,2,paid\n1,b,14,JAM,1,3,",
            "b 14 JAM 1, b 14 TEA 1",
        ),
        # ... and its customer and date too
        (
            "1,a,14,TEA,1,2,void\n1,,,JAM,1,3,\n1,b,15,TEA,1,2,paid\n1,,,JAM,1,3,",
            "b 15 JAM 1, b 15 TEA 1",
        ),
        # ... and even its number, with a guest's order and a total below
        (
            "1,a,14,TEA,1,2,void\n,,,JAM,1,3,\n2,b,14,TEA,1,2,paid\n,,,JAM,1,3,\n3,,14,TEA,1,2,paid\n,,,OAT,1,3,\n,,,Total,6,15,",
            "b 14 JAM 1, b 14 TEA 1",
        ),
        # ... or sorted, so that the first row is no longer first
        ("1,,,JAM,1,3,\n1,a,14,TEA,1,2,void\n2,b,14,TEA,1,2,paid", "b 14 TEA 1"),
        # A void on a line of every order
        ("1,a,14,TEA,1,2,void\n1,a,14,JAM,1,3,\n2,b,14,TEA,1,2,void", "a 14 JAM 1"),
        # The date on every row, and the number and customer on the first
        ("1,a,14,TEA,1,2,\n,,14,JAM,1,3,\n,,15,OAT,1,3,", "a 14 JAM 1, a 14 TEA 1"),
        ("1,a,14,TEA,1,2,\n1,a,14,OAT,1,2,\n,,14,JAM,1,3,", "a 14 OAT 1, a 14 TEA 1"),
        ("1,a,14,TEA,1,2,\n,,,Colgate Total,1,3,", "a 14 Colgate Total 1, a 14 TEA 1"),
        ("1,a,14,TEA,1,2,\n,,,TEA Total,1,2,", "a 14 TEA 1"),
        # Only the customer
        (
            "1,a,14,TEA,1,2,\n1,,14,JAM,1,3,\n2,,14,OAT,1,3,\n1,,15,OAT,1,3,",
            "a 14 JAM 1, a 14 TEA 1",
        ),
        # A guest at another till, with the same number
        ("1,a,14,TEA,1,2,\n2,b,14,TEA,1,2,\n1,,14,JAM,1,3,", "a 14 TEA 1, b 14 TEA 1"),
        ("1,a,14,TEA,1,2,\n1,a,14,OAT,1,2,\n1,,14,JAM,1,3,", "a 14 OAT 1, a 14 TEA 1"),
        # A row that sums its order up
        ("1,a,14,,3,7,paid\n1,,,TEA,2,4,\n1,,,JAM,1,3,", "a 14 JAM 1, a 14 TEA 2"),
    ],
)
def test_an_orders_facts_reach_its_own_rows_and_no_others(rows, right):
    rows = HEADER + rows.replace(",14,", ",2026-03-14,").replace(",15,", ",2026-03-15,")
    with reading(write("orders.csv", rows)) as (db, _):
        assert brief(purchases_in(db)) == right
        assert not len(db.table("line_counts").filter("broken"))


def test_a_void_stays_in_its_store():
    rows = "N,1,a,2026-03-14,TEA,void\nS,1,a,2026-03-14,JAM,\nN,2,b,2026-03-14,TEA,paid"
    assert bought(f"store,receipt,customer,date,sku,status\n{rows}") == "a 14 JAM 1, b 14 TEA 1"


def test_another_store_or_hour_is_another_order():
    header = "store,receipt,customer,date,sku\nA,1,ana,2026-03-14 09:00,TEA\n"
    for guest in ("B,1,,2026-03-14 09:00,JAM", "A,1,,2026-03-14 15:00,JAM"):
        assert bought(header + guest) == "ana 14 TEA 1"


def test_an_order_that_is_cut_between_two_files():
    header = "Name,Email,Financial Status,Created at,Lineitem name\n"
    write(
        "all/1.csv",
        f"{header}#1,a@b.co,paid,2026-03-14,Tea\n#2,a@b.co,voided,2026-03-15,Tea",
        age=1,
    )
    write("all/2.csv", f"{header}#2,a@b.co,,2026-03-15,Jam", age=2)
    assert left_out("all") == {"cancelled": 2}


def test_a_variants_parent_in_the_catalogue_is_not_its_parent_line():
    rows = (
        "order_id,customer,date,sku,parent_item_id\n1,a,2026-03-14,TEE-M,TEE\n1,a,2026-03-14,CAP,"
    )
    assert bought(rows) == "a 14 CAP 1, a 14 TEE-M 1"


def test_an_order_by_phone_has_its_first_rows_number_and_status():
    rows = """Name,Email,Financial Status,Created at,Lineitem name,Phone
        #1,a@b.co,paid,2026-03-14,Tea,
        #1,a@b.co,,2026-03-14,Jam,
        #2,a@b.co,paid,2026-03-15,Tea,
        #2,a@b.co,,2026-03-15,Jam,
        #3,a@b.co,voided,2026-03-16,Tea,
        #3,a@b.co,,2026-03-16,Jam,
        #4,,paid,2026-03-14,Tea,+100
        #4,,,2026-03-14,Jam,
        #5,,voided,2026-03-15,Tea,+100
        #5,,,2026-03-15,Jam,+100"""
    with reading(write("orders.csv", rows)) as (db, _):
        assert brief(purchases_in(db)).startswith("+100 14 Jam 1, +100 14 Tea 1, a@b.co 14 Jam 1")
        assert left_out_of(db) == {"cancelled": 4}
