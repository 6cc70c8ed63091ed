select * replace (date '2025-01-01' + {day}::integer as {day})
from {source};
