"""A directory per lab: its parameters, figures and lesson."""
