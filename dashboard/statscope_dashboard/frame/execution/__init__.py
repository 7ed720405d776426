"""Running analyses on worker threads, and sharing their results."""
