"""Sufficient dimension reduction: the few directions in X that carry its information about y."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
