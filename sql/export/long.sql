from next_baskets where rank <= $top and (in_basket or not $basket_only);
