-- Items that sell unlike anything a customer picks from a shelf. Their names play no part.
with lines as (
    select
        *,
        count(*) over (partition by customer, day) as basket_size,
        dense_rank() over (partition by customer order by day)
            + dense_rank() over (partition by customer order by day desc) - 1 as visits
    from numbered_purchases
), shop as (
    select
        count(distinct (customer, day)) as baskets,
        avg((quantity = 1)::integer) as single,
        approx_quantile(quantity, 0.5) as quantity,
        count(price) > count(*) / 2 as has_prices
    from lines
), loyalty as (
    -- How much of their shopping it is in, for the regulars who have ever had it.
    select item, avg(share) as share, count(*) as regulars
    from (select item, count(*) / max(visits) as share from lines where visits >= 3 group by item, customer)
    group by item
), selling as (
    select
        item,
        count(*) as baskets,
        avg((basket_size = 1)::integer) as alone,
        avg((quantity = 1)::integer) as single,
        avg((price is null)::integer) as free,
        median(quantity) as quantity,
        avg((quantity % 1 > 0)::integer) as fractions,
        count(distinct quantity) as quantities,
        count(distinct round(price, 2)) as prices,
        avg((round(100 * price) % 25 = 0)::integer) as round_prices,
        quantile_cont(price, 0.9) / quantile_cont(price, 0.1) >= 4 and prices >= 5
            and avg((quantity = 1)::integer) >= 0.8 as has_any_price
    from lines
    group by item
    having count(*) >= greatest(10, (select baskets from shop) / 200)
), judged as (
    select item, own.baskets, case
        when own.quantity >= 5 * shop.quantity and quantities >= least(own.baskets / 2, 20)
            and (fractions >= 0.5 or alone >= 0.5 or own.quantity >= 100 * shop.quantity)
            then 'is sold by measure, in a new quantity nearly every time, as fuel is'
        when has_prices and free >= 0.9
            then 'is nearly always free, as a coupon or a sample is'
        -- Loose fruit has any price too, but seldom a round one, and a shop sells many kinds of it.
        when has_any_price and (round_prices >= 0.5 or (
            prices >= least(own.baskets / 4, 200) and count(*) filter (has_any_price) over () <= 2
        ))
            then 'has no price of its own, as a tip or a keyed-in amount has none'
        when alone <= 0.02 and own.single >= 0.95 and prices <= 10
            and own.baskets >= if(shop.single < 0.9, 0.15, 0.5) * shop.baskets
            then 'is added once to many baskets and is hardly ever bought alone, as a fee is'
        when alone <= 0.1 and regulars >= 10 and loyalty.share >= 0.6
            then 'is in nearly every basket of those who have it, as postage is'
    end as why
    from selling as own left join loyalty using (item), shop
)
select item_id, name, baskets, why
from judged join item_numbers using (item) left join items using (item_id)
where why is not null
order by baskets desc, item_id
limit 20;
