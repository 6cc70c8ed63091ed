"""What the words in a status column mean. Layouts and the user's settings come before these."""

import re
import unicodedata

from int2ba.source.layouts import BOUGHT, CANCELLED, NOT_A_SALE, REFUNDED, REVERSAL


def wording(cell: str) -> str:
    """`wc-cancelled`, `AddToCart` and `Annulée` as lower-case words without accents."""
    letters = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", cell))
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFC", letters))
    return " ".join(re.findall(r"[^\W_]+", spaced.casefold())).removeprefix("wc ")


def _any_word(starts: str) -> re.Pattern[str]:
    return re.compile(rf".*\b({starts}).*")


def _whole(phrases: str) -> re.Pattern[str]:
    return re.compile(phrases)


_UNDONE = "refund|return|cancel|void|erstatt|rembours|reembols|rimbors"
TAKEN_BACK = _whole(
    r"(sales? |customer |out |order |pos )?(refund|return|reversal|credit ?(memo|note)|retoure?n?"
    r"|gutschrift(en)?|avoir|devolucion|devolucao|reso|rma|退货|返品)s?( (line|receipt|order|item)s?)?"
)
# The first that fits a cell says what it means, in any kind of status column.
MEANINGS = (
    # The customer still has the goods, or some of them.
    (
        BOUGHT,
        _whole(
            rf"(?=.*({_UNDONE}))(.*\b(partial|parcial|partiel|parzial|teil|part\b|not\b"
            rf"|no\b|non\b|un(cancel|refund)|request|denied|rejected|declined|failed).*)"
        ),
    ),
    (REVERSAL, TAKEN_BACK),
    (
        REFUNDED,
        _any_word(
            "refund|return(ed|ing)?\\b|restocked|charge ?back|charged back|reversed|(ruck|zuruck)?erstattet"
            "|retourn|retournier|rembours|reembols|devuelt|devolvid|rimbors|terugbetaald|.*退款|возврат"
        ),
    ),
    (
        CANCELLED,
        _any_word(
            "cancel|void|fail|.*fraud|declin|reject|denied|expired|abandon|abort|trash|deleted|error"
            "|unavailable|unfulfillable|undeliverable|lost|pending payment|storn|annul|anul|geannul"
            "|abgebrochen|abgelehnt|fehlgeschlagen|echou|fallid|.*取消|.*キャンセル|отмен"
        ),
    ),
    (
        NOT_A_SALE,
        _any_word(
            r"draft|quot(e|ation)|estimate|pro ?forma|incomplete|parked|saved|test\b|training|sample order"
            r"|cart\b|wish ?list|view(ed)?\b|entwurf|angebot|brouillon|devis|borrador|presupuesto"
        ),
    ),
)
# An order's state that needs no second look.
UNDER_WAY = _any_word(
    r"(un|pre|part\w* )?(paid|ship|fulfil)|complet|deliver|process|pending|authori[sz]|closed|open|new"
    r"|on ?hold|hold|approved|confirm|accept|invoic|dispatch|sent|sale|sold|purchase|bought|order"
    r"|done|posted|locked|settled|captur|success|succeed|ok\b|valid|active|final|partial|ready|await"
    r"|pick|packed|received|created|placed|transit|progress|review|due|overdue|account|layby|service"
    r"|upselling|backorder|collected|not eligible|bezahlt|versendet|abgeschlossen|termine|livre|paye"
)
# In a column of row types or events, the purchases are the rows of the first of these that it has.
# So a "Sale" is its receipt's summary beside a "Sale Line", and a "Payment" counts only alone.
SALES = (
    _whole(
        r"(sales? |order |receipt )?(line ?item|line|item|detail)s?|product|service|ordered product"
    ),
    _whole(
        r"(e ?commerce |in app )?(purchased?|buy|bought|sales?|sold|transaction|conversion|ordered)"
        r"|(sales |cash |tax )?(order|invoice|receipt|sale)|(order|checkout|purchase) (completed?|placed)"
        r"|(completed?|placed?) (order|purchase)|kauf|verkauf|rechnung|achat|vente|compra|venta"
    ),
    _whole(r"payment|paid|pay|charge"),
)
# Beside rows of sales, these are none. Alone they may be ways to pay or to deliver.
BOOKKEEPING = _any_word(
    "pay|deposit|tax|vat|shipping|freight|discount|coupon|fee|tip|gratuity|journal|transfer|expense"
    "|bill|che(ck|que)|purchase order|adjust|section|note|comment|header|summary|(sub)?total|tender"
    "|rounding|fulfil|credit|no sale|float|stock"
)
BROWSING = _any_word(
    r"\w*view|click|pv\b|\w*cart|basket|fav|wish|like|impression|search|brows|add|remov|select|detail"
    "|visit|checkout|session|scroll|share|rat(e|ing)|review|log ?in|sign|page|promotion|coupon|watch"
    "|ship|deliver|fulfil|updated|payment info|engagement"
)
YES = _whole("true|t|yes|y|1|1 0|x|ja|oui|si|wahr|vrai")
NO = _whole("false|f|no|n|0|0 0|nein|non|falsch|faux")
