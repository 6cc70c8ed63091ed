"""The nightly job and its seven stages."""
