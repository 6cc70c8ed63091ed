"""A request for one customer's plan, and its limits."""

import datetime
from typing import Annotated, Any, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StringConstraints,
    ValidationError,
    model_validator,
)

from int2ba.errors import UsageError
from int2ba.ids import MAX_ID_LENGTH, item_id
from int2ba.settings import problems

MAX_BODY_BYTES = 1_000_000
MAX_K = 100
MAX_LISTED_ITEMS = 2000  # in `cart`, in `exclude` and in one basket
MAX_INCLUDED = 10_000
MAX_BASKETS = 1000
MAX_HISTORY_ITEMS = 20_000


def _as_text(value: Any) -> Any:
    """Ids are tidied as the extract tidies them. A whole number stands for its digits."""
    if isinstance(value, int) and not isinstance(value, bool):
        return str(value)
    return item_id(value) if isinstance(value, str) else value


Id = Annotated[
    str, StringConstraints(min_length=1, max_length=MAX_ID_LENGTH), BeforeValidator(_as_text)
]
Items = Annotated[list[Id], Field(max_length=MAX_LISTED_ITEMS, fail_fast=True)]


class PastBasket(BaseModel):
    model_config = ConfigDict(extra="forbid")

    date: datetime.date
    items: Items


class Request(BaseModel):
    model_config = ConfigDict(extra="forbid")

    user_id: Id | None = None  # a guest has none
    k: int = Field(default=20, ge=1, le=MAX_K, strict=True)
    cart: Items = Field(default_factory=list)
    history: list[PastBasket] = Field(default_factory=list, max_length=MAX_BASKETS, fail_fast=True)
    exclude: Items = Field(default_factory=list)
    include: list[Id] | None = Field(default=None, max_length=MAX_INCLUDED, fail_fast=True)
    named_list: Id | None = Field(default=None, alias="list")

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, values: Any) -> Any:
        if isinstance(values, dict):
            return {key: value for key, value in values.items() if value is not None}
        return values

    @model_validator(mode="after")
    def _history_within_limit(self) -> Self:
        if sum(len(basket.items) for basket in self.history) > MAX_HISTORY_ITEMS:
            raise ValueError(f"history holds more than {MAX_HISTORY_ITEMS:,} items")
        return self


def read_request(body: Any) -> Request:
    """From parsed JSON, or from its text."""
    try:
        if isinstance(body, str | bytes | bytearray):
            return Request.model_validate_json(body)
        return Request.model_validate(body)
    except ValidationError as error:
        raise UsageError(f"Bad request: {problems(error)[:500]}") from None
