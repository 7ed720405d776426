"""Combining markers to separate cases from controls: the generalized t-statistic and AUC."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
