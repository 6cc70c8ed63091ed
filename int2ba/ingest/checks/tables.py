"""Which measures make up the one row of each suite's table."""

from int2ba.compute.blocks import in_turn
from int2ba.ingest.checks.changes import Changes
from int2ba.ingest.checks.measures import Feed, Measure
from int2ba.ingest.checks.recent import Recent


def measure(feed: Feed) -> dict[str, dict[str, Measure]]:
    """By table and column."""
    changes, recent = Changes(feed), Recent(feed)
    tables = {
        "trade": (
            changes.history_over_published,
            changes.item_file_over_published,
            recent.last_day_over_usual,
            recent.longest_closure,
        ),
        "changes": (
            changes.oldest_dropped,
            changes.days_damaged,
            changes.customers_gone,
            changes.customers_replaced,
            changes.customers_respelt,
            changes.items_replaced,
            changes.barred_categories_renamed,
            changes.past_over_published,
            changes.in_stock_over_published,
        ),
        "recent": (
            recent.silence,
            recent.silence_when_scheduled,
            recent.baskets_over_usual,
            recent.known_customers_over_usual,
            recent.known_items_over_usual,
            recent.new_customers_respelt,
            recent.regulars_over_usual,
            recent.stores_quiet,
            recent.stores_gone,
            recent.prices_off,
            changes.in_stock,
        ),
    }
    return {table: {way.__name__: way() for way in in_turn(ways)} for table, ways in tables.items()}
