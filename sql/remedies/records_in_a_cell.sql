select * exclude ({replaced}), {items}::struct({fields})[] as line_items
from {source};
