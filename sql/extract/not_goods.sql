-- Items whose id or name suggests a charge and not something that a customer chooses.
select item_id, any_value(name) as name, count(*) as baskets
from purchases left join items using (item_id)
group by item_id
having regexp_matches(
    lower(concat(item_id, ' | ', any_value(name))),
    '\b(postage|shipping|carriage|freight|gratuity|surcharge|custom amount|gift ?card|fees?|deposit'
    || '|discount|coupon|(service|bank|delivery|handling|bag) (charge|cost)s?)\b'
    || '|(^|\| )(tips?|post|delivery|manual|tax|vat|rounding|adjustment|donation)($| \|)'
)
order by baskets desc, item_id
limit 20;
