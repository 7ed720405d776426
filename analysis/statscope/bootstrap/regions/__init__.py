"""The problem of regions: one normal observation, and a hypothesis about its mean."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
