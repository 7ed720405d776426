"""The multiscale bootstrap: its scaling law, regions and clusters."""
