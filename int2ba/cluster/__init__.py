"""Training and planning on Ray, for shops that outgrow a machine."""
