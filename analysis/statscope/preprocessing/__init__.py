"""From a table to what a method takes: column roles, class labels, design matrices, edge lists."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
