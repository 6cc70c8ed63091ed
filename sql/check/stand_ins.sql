from stand_ins order by lines desc, user_id;
