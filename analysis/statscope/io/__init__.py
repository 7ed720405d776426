"""Reading, preparing and writing users' tables."""
