-- With more threads, finished batches pile up, waiting for their turn. And the stream must stay on
-- the side of a join that is not held in memory, which also keeps its order.
set threads = 1;
set disabled_optimizers = 'join_order,build_side_probe_side';
