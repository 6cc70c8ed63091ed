select * exclude ({replaced}), from_json({items}, {fields}) as line_items
from {source};
