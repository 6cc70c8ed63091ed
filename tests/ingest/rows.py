"""For a test that asks several things of one reading."""


def purchases_in(db):
    return db.sql(
        "select user_id, day::text, item_id, quantity from purchases order by all"
    ).fetchall()


def left_out_of(db):
    return dict(db.sql("select why, rows from left_out").fetchall())
