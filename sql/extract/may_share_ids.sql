-- A row if shared_ids.sql could find any.
select 1 from candidate where value = '0'
union all
select 1 from (select distinct other from candidate where $are_names)
where is_guests_name(other) and regexp_matches(said(other), '\pL')
limit 1;
