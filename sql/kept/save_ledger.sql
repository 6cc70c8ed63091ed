delete from kept.ledger;

insert into kept.ledger values ($ledger);
