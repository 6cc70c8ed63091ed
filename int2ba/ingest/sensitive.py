"""Categories that a shop would not want in a mail, as far as their labels tell."""

import re
import unicodedata
from typing import NamedTuple

from int2ba.database import Connection, step

# For each kind: words that show it, and words with which the label is about something else. A
# label is matched in lower case and without accents, word by word, and a plural -s may follow.
KINDS = {
    "tobacco": (
        r"tobacco|cigar\w*|cig|vap(e|ing)|nicotine|snuff|snus|smoking|smokes|cannabis"
        r"|taba[ck]\w*|zigarette\w*|sigarett?e\w*",
        r"meat|wood|chips?|bbq|candy|candle|scent\w*",
    ),
    "alcohol": (
        r"alcohol\w*|liquor|liqueur|spirit|beer|ale|lager|stout|wine|champagne|prosecco|vodka|gin"
        r"|rum|whiske?y|bourbon|tequila|brandy|cognac|sake|vermouth|sherry|hard (cider|seltzer)|bws"
        r"|off licen[cs]e|alkohol\w*|bier\w*|\w*weine?|spirituosen|biere|vin|alcool|spiritueux"
        r"|cerveza|vino|licor\w*(?<!licorice)|birr[ae]|wijn\w*",
        r"non alc\w*|alcohol free|alkoholfrei\w*|(sans|sin) alco\w+|root|ginger (ale|beer)|vinegar"
        r"|cooking|rubbing|isopropyl|glass(es|ware|$)|rack|opener|mug|sauce|cake|biscuit|ice cream"
        r"|batter\w*|gum|white spirit|team|school|schwein\w*|mixer|accessor\w+|gift bag|swab",
    ),
    "intimate": (
        r"condom|contracepti\w+|family planning|sexual|sex|erotic\w*|intimate|intim\w*|lingerie"
        r"|adult (toy|novelt\w+|magazine|diaper|brief|care)|incontinen\w+|feminine|fem|tampon"
        r"|sanitary (napkin|towel|pad|protection)|panty liner|pregnancy|ovulation|fertility"
        r"|menstrual|laxative|hemorrhoid\w*|personal lubricant|prescription|rx|kondome|preservatif"
        r"|damenhygiene",
        r"(?!)",
    ),
    "fuel": (
        r"fuel|gasoline|petrol|diesel|unleaded|kiosk gas|gas station|forecourt|kraftstoff\w*|benzin"
        r"|carburant|gasolina",
        r"lighter|charcoal|logs?|sports?|jeans|filters?|pumps?|additive",
    ),
}


class Sensitive(NamedTuple):
    label: str
    kind: str
    items: int


def kind_of(label: str) -> str | None:
    bare = "".join(c for c in unicodedata.normalize("NFKD", label) if not unicodedata.combining(c))
    words = " ".join(re.findall(r"[^\W_]+", bare.lower()))
    for kind, (shown_by, unless) in KINDS.items():
        if re.search(rf"\b({shown_by})s?\b", words) and not re.search(rf"\b({unless})s?\b", words):
            return kind
    return None


def sensitive_groups(db: Connection) -> list[Sensitive]:
    """Among the categories and departments of what has been read, by kind."""
    found = (
        Sensitive(row["label"], kind, row["items"])
        for row in step(db, "check/groups")
        if (kind := kind_of(row["label"]))
    )
    return sorted(found, key=lambda group: (list(KINDS).index(group.kind), group.label))
