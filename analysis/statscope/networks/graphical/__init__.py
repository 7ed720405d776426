"""Sparse Gaussian graphical models, from the graphical lasso to a penalty that seeks hubs."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
