"""The intention network's rating. The model that owns the network fills these columns."""

FEATURES = {
    "lift": "how many times likelier the item is for this customer than for anyone; 1 if unrated",
    "unrated": "1 if the network was not asked",
}
