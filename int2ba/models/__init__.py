"""The models. Each only scores items; `registry` lists them."""
