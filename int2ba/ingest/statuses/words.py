"""What the words in a status column mean. Layouts and the user's settings come before these."""

import re
import unicodedata

from int2ba.ingest.columns.layouts import BOUGHT, CANCELLED, NOT_A_SALE, REFUNDED, REVERSAL


def wording(cell: str) -> str:
    """`wc-cancelled`, `AddToCart` and `Annulée` as lower-case words without accents."""
    letters = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", cell))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFC", letters))
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold())).removeprefix("wc ")


def _with_a_word(starts: str) -> re.Pattern[str]:
    """Every pattern here is matched against the whole of a cell's wording."""
    return re.compile(rf".*\b({starts}).*")


TAKEN_BACK = re.compile(
    "(sales? |customer |out |order |pos )?(refund|return|reversal|credits|credit ?(memo|note)"
    "|retoure?n?|gutschrift(en)?|avoir|devolucion|devolucao|reso|rma|退货|返品)s?"
    "( (line|receipt|order|item)s?)?"
)
# As in "partially refunded" or "cancel requested": the customer still has the goods, or some.
_STILL_KEPT = re.compile(
    ".*fraud.*(passed|cleared).*"
    "|(?=.*(refund|return|cancel|void|erstatt|rembours|reembols|rimbors))"
    r".*\b(par[tcz]i[ae]l|teil|(part|not?|non)\b|un(cancel|refund)|request|denied|rejected"
    "|declined|failed).*"
)
_REFUNDED = _with_a_word(
    r"refund|return(ed|ing)?\b|rto\b|restocked|charged? ?back|reversed|(zu)?(ruck)?erstattet"
    "|retourn|rembours|reembols|devuelt|devolvid|rimbors|terugbetaald|.*退款|возврат"
)
_CANCELLED = _with_a_word(
    "cancel|void|fail|.*fraud|declin|reject|denied|expired|abort|trash|deleted|error|lost"
    "|unavailable|unfulfillable|undeliverable|pending payment|storn|ann?ul|geannul|abgebrochen"
    "|abgelehnt|erreur|fehlgeschlagen|echou|fallid|.*取消|.*キャンセル|отмен"
)
_NOT_YET_A_SALE = _with_a_word(
    r"draft|quot(e|ation)|estimate|pro ?forma|incomplete|parked|suspended|saved|training"
    r"|abandon|wish ?list|(test|cart|view|viewed)\b"
    "|entwurf|angebot|brouillon|devis|borrador|presupuesto"
)
# The first that fits a cell says what it means, in any kind of status column.
MEANINGS = (
    (BOUGHT, _STILL_KEPT),
    (REVERSAL, TAKEN_BACK),
    (REFUNDED, _REFUNDED),
    (CANCELLED, _CANCELLED),
    (NOT_A_SALE, _NOT_YET_A_SALE),
)
# An order's states that need no second look.
UNDER_WAY = _with_a_word(
    r"(un|pre|part\w* )?(paid|ship|fulfil)|complet|deliver|process|pending|authori[sz]|closed|open"
    r"|new|(on ?)?(hold|account)|approved|confirm|accept|invoic|dispatch|sent|sale|sold|purchase"
    r"|bought|order|done|posted|locked|settled|captur|succe|ok\b|valid|active|final|partial|ready"
    "|await|pick|packed|received|created|placed|transit|progress|review|(over)?due|layby|service"
    "|upselling|backorder|collected|not eligible|normal|bezahlt|versendet|abgeschlossen|termine"
    "|livre|paye|pagado|entregado"
)

# In a column of row types or events, the purchases are the rows of the first of these that it has.
# So a "Sale" is its receipt's summary beside a "Sale Line", a "Purchase" is the shop's own beside a
# "Sale", and a "Payment" counts only alone.
SALES = (
    re.compile("(sales? |order |receipt )?(line ?item|line|item)s?|ordered product"),
    re.compile(
        "sales?|sold|order(ed)?|(sales |cash |tax )?(invoice|receipt|sale)"
        "|(order|checkout) (completed?|placed)|(completed?|placed?) order"
        "|verkauf|rechnung|vente|venta"
    ),
    re.compile(
        "(e ?commerce |in app |completed? )?(purchased?|buy|bought|transaction)( completed?)?"
        "|sales order|kauf|achat|compra"
    ),
    re.compile("payment|paid|pay|charge|conversion"),
)
GOODS = re.compile("products?|services?|goods")
# Beside rows of sales, these are none. Alone they may be ways to pay or to deliver.
BOOKKEEPING = _with_a_word(
    "pay|deposit|tax|vat|shipping|freight|discount|coupon|fee|tip|gratuity|journal|transfer|expense"
    "|bill|che(ck|que)|purchase order|adjust|section|note|comment|header|summary|(sub)?total|tender"
    "|rounding|fulfil|no sale|float|stock"
)
BROWSING = _with_a_word(
    r"\w*view|click|pv\b|\w*cart|basket|fav|wish|like|impression|search|brows|add|remov|select"
    "|detail|visit|checkout|session|scroll|share|rat(e|ing)|log ?in|sign|page|promotion|coupon"
    "|watch|ship|deliver|fulfil|updated|payment info|engagement"
)
# An event comes after the sale that it undoes, on a row of its own.
UNDOING = re.compile("(order |purchase )?(cancel|void|refund|return)(l?ed|lation)?( order)?")

# Of a return's own status, only these say that the goods went back.
RETURN_DONE = re.compile("(fully )?(returned|refunded)|approved|accepted|completed?|received|full")

YES = re.compile("true|t|yes|y|1|1 0|x|ja|oui|si|wahr|vrai|any time")
NO = re.compile("false|f|no|n|0|0 0|nein|non|falsch|faux")
