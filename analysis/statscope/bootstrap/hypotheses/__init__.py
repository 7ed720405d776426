"""The multiscale bootstrap of any hypothesis that a user can write as a function."""
