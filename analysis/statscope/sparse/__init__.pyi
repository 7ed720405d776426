from .blocks import TRUE_COEFFICIENTS as TRUE_COEFFICIENTS
from .path import CLOSE_CORRELATION as CLOSE_CORRELATION
from .penalties import Penalty as Penalty
from .similarity import SIMILARITIES as SIMILARITIES
