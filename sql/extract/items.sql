-- A word for nothing is no category, unless a rule bars the items that have it.
create temp table no_labels as
select list(word) as words
from unnest(words_for_nothing() || [
    'na', 'uncategorized', 'uncategorised', 'no category', 'unassigned', 'unclassified', 'no brand'
]) as nothing(word)
where word not in (
    select lower(trim(unnest($barred::varchar[])))
    union select lower(category) from exclusion_lines where category is not null
);

create temp macro label(cell) as if(list_contains((from no_labels), lower(cell)), null, cell);

-- One row an item. The item file comes first; the latest line of an export fills its gaps.
create table items as
with listed as (
    select * replace (label(category) as category, label(department) as department, label(brand) as brand)
    from item_lines
    qualify row_number() over (partition by item_id order by export desc, row desc) = 1
), sold as (
    select item_id, arg_max(columns('^(name|category|department|brand)$'), latest)
    from (
        select * replace (label(category) as category, label(department) as department, label(brand) as brand)
        from sold_labels
    )
    group by item_id
)
select
    item_id,
    coalesce(listed.name, sold.name) as name,
    coalesce(listed.category, sold.category) as category,
    coalesce(listed.department, sold.department) as department,
    coalesce(listed.brand, sold.brand) as brand,
    listed.price,
    listed.available
from listed full join sold using (item_id);

-- An item that has dropped out of the item file, or whose groups have gone blank, keeps them.
create temp table known_groups as
select item_id, label(category) as category, label(department) as department
from published_items
where coalesce(label(category), label(department)) is not null;

create temp table unlisted_items as
select item_id
from known_groups anti join (from items where coalesce(category, department) is not null) using (item_id);

update items
set category = coalesce(items.category, known.category), department = coalesce(items.department, known.department)
from known_groups as known
where $keep_groups and known.item_id = items.item_id and (items.category is null or items.department is null);

insert into items by name from known_groups anti join items using (item_id) where $keep_groups;
