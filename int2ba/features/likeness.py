"""How an item resembles a bag of others: the customer's own, or those in the cart.

A lift is how many times likelier the item is with such a bag than with any. None of this needs
the customer to have bought the item, and only the lifts need anyone to have.
"""

from typing import NamedTuple

import numpy as np

from int2ba.compute.arrays import Floats, Ints, compiled, row_numbers
from int2ba.data.history import History
from int2ba.data.lists import ItemLists
from int2ba.features.audience import Audience, audience
from int2ba.features.bags import Bags, summed
from int2ba.features.meanings import Meanings
from int2ba.features.records import Real, Records, record, records
from int2ba.features.shop import ShopDay

FEATURES = {
    "bag": "the bag's weights, summed",
    "focus": "5 × the length of the bag's mean vector, which is 1 if all its items mean the same",
    "closeness": "4 × (1 + the product of that vector and the item's) to the fourth power",
    "audience": "its lift among the buyers of the last months, doubled and bent to stay over zero",
    "audience_lately": "the same among those of the last week or so",
    "same_intention": "10 × the part of the bag that has its intention",
    "words": "the geometric mean, over the words in its name, of their lifts; 1 with no name",
    "best_word": "the largest of those lifts",
    "brand": "the lift of its brand; 1 with none",
}
ROW = record(FEATURES)
IMAGINED = 0.25  # of a word or brand, both in the bag and in what is expected there


class Labels(NamedTuple):
    """The words of each item's name, and its brand, with their shares of the day's demand."""

    name: Ints  # (items,) in `words`
    words: ItemLists
    word_share: Floats
    brand: Ints  # (items,) 0 for none
    brand_share: Floats


class Likeness(NamedTuple):
    """All that is needed for one day."""

    meanings: Meanings
    audience: Audience
    labels: Labels

    @classmethod
    def of(cls, history: History, shop: ShopDay, meanings: Meanings) -> "Likeness":
        (spelt, name, words), brand = history.catalogue.words, history.catalogue.attributes["brand"]
        share = shop.demand / (shop.demand.sum() + 1e-9)
        of_name = np.bincount(name, share, len(words.start))[row_numbers(words.start)]
        shares = np.bincount(words.item, of_name, len(spelt)), np.bincount(brand, share)
        word_share, brand_share = (values.astype(np.float32) for values in shares)
        labels = Labels(name, words, word_share, brand, brand_share)
        return cls(meanings, audience(history, shop, meanings), labels)

    def tastes(self, bags: Bags) -> Floats:
        """(bags, DIM) their mean vectors. An empty bag's is a one, then zeros."""
        sums = summed(bags, self.meanings.row, self.meanings.vector)
        sums[:, 0] += 1e-20
        return sums / sums[:, :1]

    def describe(self, bags: Bags, tastes: Floats, chosen: ItemLists, out: Floats) -> None:
        """Fills (candidates, FEATURES)."""
        _fill(self, bags, tastes, chosen, records(out, ROW))


@compiled
def _fill(day: Likeness, bags: Bags, tastes: Floats, chosen: ItemLists, rows: Records) -> None:
    meanings, buyers, labels = day
    words, intention, brand = labels.words, meanings.intention, labels.brand
    of_word, of_brand = np.zeros_like(labels.word_share), np.zeros_like(labels.brand_share)
    of_intention = np.zeros(meanings.intentions + 1, np.float32)
    for bag in range(len(tastes)):
        taste, total = tastes[bag], np.float32(0)
        for n in range(bags.start[bag], bags.start[bag + 1]):
            item, weight = bags.item[n], bags.weight[n]
            total += weight
            of_intention[intention[item]] += weight
            of_brand[brand[item]] += weight
            for place in range(words.start[labels.name[item]], words.start[labels.name[item] + 1]):
                of_word[words.item[place]] += weight
        of_intention[0] = 0
        focus = 5 * np.sqrt(max(_product(taste, taste) - 1, 0))
        for n in range(chosen.start[bag], chosen.start[bag + 1]):
            item, row = chosen.item[n], rows[n]
            row.bag, row.focus = total, focus
            row.closeness = 4 * _product(taste, meanings.vector[meanings.row[item]]) ** 4
            row.audience = _bent(_product(taste, buyers.usual[buyers.row[item]]))
            row.audience_lately = _bent(_product(taste, buyers.lately[buyers.row[item]]))
            row.same_intention = 10 * of_intention[intention[item]] / (total + 1e-20)
            maker = brand[item]
            row.brand = _lift(of_brand[maker], total * labels.brand_share[maker]) if maker else 1
            first, end = words.start[labels.name[item]], words.start[labels.name[item] + 1]
            product, best = 1.0, np.float32(first == end)
            for place in range(first, end):
                word = words.item[place]
                lift = _lift(of_word[word], total * labels.word_share[word])
                product, best = product * lift, max(best, lift)
            row.words = product ** (1 / (end - first)) if end - first > 1 else product
            row.best_word = best
        of_intention[:] = 0
        for item in bags.item[bags.start[bag] : bags.start[bag + 1]]:
            of_brand[brand[item]] = 0
            for place in range(words.start[labels.name[item]], words.start[labels.name[item] + 1]):
                of_word[words.item[place]] = 0


@compiled
def _product(one: Floats, other: Floats) -> Real:
    total = np.float32(0)
    for column in range(len(one)):
        total += one[column] * other[column]
    return total


@compiled
def _bent(lift: Real) -> Real:
    return lift + np.sqrt(lift * lift + np.float32(0.25))


@compiled
def _lift(found: Real, expected: Real) -> Real:
    return (found + np.float32(IMAGINED)) / (expected + np.float32(IMAGINED))
