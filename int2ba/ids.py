"""Ids that a person types, tidied as `sql/extract/macros.sql` tidies those in files."""

import re
import unicodedata

MAX_ID_LENGTH = 1000
PADDING = "0'"  # what a spreadsheet takes from the front of an id, or puts there


def item_id(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())


def customer_id(text: str) -> str:
    """An email address is the same in any letter case."""
    return item_id(text.lower() if re.search(r".@.+\..", text) else text)
