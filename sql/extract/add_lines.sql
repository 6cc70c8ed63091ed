-- Types the staged rows, and says which of them are no purchases. Changing a row afterwards is slow,
-- so all that a row shows by itself is settled here. "no customer" comes last, as it may be undone.
insert into known_stand_ins select unnest($stand_ins::varchar[]);

insert into all_lines
with typed as (
    select
        file, export, row, user_id, phone_id(phone) as phone, order_id, store, variant,
        finite(moment) as moment, clock_of("time") as clock,
        purchased_at_text, quantity_text, name, category, department, brand, barred_as, is_reversal,
        if($goes_by_name, null, said(item_id)) as own_id,
        unless_zero(listing_id) as listing_id,
        coalesce(own_id, unless_zero(listing_id), said(name)) as item,
        number_of(quantity, quantities, mark) as written_quantity,
        if(quantity_text is null and not isinf(coalesce(quantity, 0)), coalesce(written_quantity, 1), written_quantity)
            as ordered,
        abs(coalesce(number_of(cancelled_quantity, cancellations, mark), 0)) as cancelled,
        abs(coalesce(number_of(refunded_quantity, refunds, mark), 0)) as refunded,
        coalesce(number_of(amount, amounts, mark), number_of(price, prices, mark) * coalesce(ordered, 1)) as total,
        cancelled + refunded > 0 and ordered > 0 as is_reduced,
        finite(moment) is null and purchased_at_text is null as is_dateless
    from marked
    join ages using (part)
    join decimal_marks using (part)
    left join numbers as quantities on quantities.cell = quantity_text
    left join numbers as amounts on amounts.cell = amount_text
    left join numbers as prices on prices.cell = price_text
    left join numbers as cancellations on cancellations.cell = cancelled_quantity_text
    left join numbers as refunds on refunds.cell = refunded_quantity_text
), counted as (
    -- A row that takes goods back is told by its sign, whatever said so.
    select *, time_of(clock) as "time", case
        when is_reversal then -abs(ordered)
        when is_reduced and ordered > cancelled + refunded then ordered - cancelled - refunded
        else ordered
    end as kept
    from typed
)
select
    file, export, row, coalesce(customer_id(user_id), phone), clean_id(item), moment::date,
    kept, if(is_reduced, total * kept / ordered, total),
    order_key(order_id), key_of(store), coalesce(minute_of(moment), minute_of("time")),
    phone, clean_id(listing_id), variant,
    case when own_id is null then if(listing_id is null, 2, 1) end,
    name, category, department, brand,
    case when moment is null then purchased_at_text when ordered is null then quantity_text end,
    case
        when moment is null and (
            item is null or purchased_at_text = $date_header or purchased_at_text ilike '%total%'
            or (is_dateless and order_id is null and (
                is_total(item) or is_total(user_id) or user_id ilike '% total'
                or (user_id is null and $has_quantities and coalesce(written_quantity, total) is null)
            ))
        ) then 'not a sale'
        when item is null
            and ($has_summaries or ($has_quantities and written_quantity is null)) then 'not a sale'
        when is_dateless and $has_orders then 'order not found'
        when barred_as is not null then barred_as
        when is_reduced and ordered <= cancelled + refunded then if(refunded > 0, 'refund', 'cancelled')
        when kept < 0 then 'refund'
        when kept = 0 then 'zero quantity'
        when user_id is null and phone is null then 'no customer'
    end
from counted
where moment is not null or coalesce(user_id, item, order_id, purchased_at_text, quantity_text) is not null
    or coalesce(written_quantity, total) is not null;
