-- Ids under which a shop books everyone that it does not know.

-- Such as 0, 99999 or R's NA. Any of them can be a real customer's too.
create temp macro could_be_filler(id) as regexp_full_match(id, '0*[01]|9{3,}|NA');

-- A day's visits are its orders, or its distinct half hours, or else the lines of its commonest item.
create temp table paces as
with lines as materialized (
    select user_id, day, item_id, order_id, minute
    from whole_lines join watched using (customer) join products using (product)
), visits as (
    select user_id, day, nullif(count(distinct order_id), 0) as orders, nullif(count(distinct minute // 30), 0) as times
    from lines
    group by all
), repeats as (
    select user_id, day, max(lines) as lines
    from (select user_id, day, count(*) as lines from lines group by user_id, day, item_id)
    group by all
)
select
    user_id, is_busy, share, count(*) as days, min(day) as first_day, max(day) as last_day,
    avg(coalesce(orders, times, repeats.lines)) as visits,
    count(coalesce(orders, times)) = 0 as is_a_guess
from visits join repeats using (user_id, day) join watched using (user_id)
group by all;

-- Apart, since a statement with parameters is planned twice, and this pattern is slow to compile.
create temp table guests_names as select user_id from customer_lines where is_guests_name(user_id);

create table stand_ins as
with shop as (
    select list(distinct day) as days from whole_lines where exists (from watched)
), fast as (
    select user_id, visits
    from paces, shop, (select median(visits) as visits_of_others from paces where not is_busy)
    where is_busy and (paces.days >= 20 or (share >= 0.1 and paces.days >= least(len(shop.days), 5)))
        and paces.days >= 0.5 * len(list_filter(shop.days, lambda day: day between first_day and last_day))
        and (
            visits >= greatest(4, 3 * visits_of_others)
            or (could_be_filler(user_id) and share >= 0.1 and (is_a_guess or visits >= 1.5 * visits_of_others))
        )
)
select user_id, lines, visits, case
    when list_contains($named::varchar[], lower(user_id)) then 'setting'
    when user_id in (from known_stand_ins) then 'export'
    when user_id in (from guests_names) then 'name'
    when visits is not null then 'pace'
    -- A real customer 0 was counted along with 1, 2 and so on.
    when user_id = '0' and lines >= 3 and 2 * lines >= (select sum(lines) from customer_lines)
        and not exists (from customer_lines where try_cast(user_id as integer) between 1 and 99) then 'share'
end as found_by
from customer_lines left join fast using (user_id)
where found_by is not null and not list_contains($kept::varchar[], user_id);

insert into guests select customer from customer_lines semi join stand_ins using (user_id);

delete from customer_lines where user_id in (select user_id from stand_ins);
