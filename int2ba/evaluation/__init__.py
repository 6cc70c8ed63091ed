"""How good plans were: replay, metrics and paired tests."""
