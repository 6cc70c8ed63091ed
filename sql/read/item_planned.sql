select
    count(*) as plans,
    count(*) filter (in_basket) as baskets,
    max_by({user_id: user_id, probability: probability, reason: reason}, probability, $most) as buyers
from next_baskets
where item_id = $item_id;
