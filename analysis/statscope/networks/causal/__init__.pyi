from .assumptions import ASSUMPTION_ALPHA as ASSUMPTION_ALPHA
from .bayes import CONFOUNDER_SCALES as CONFOUNDER_SCALES
from .bootstrap_result import SUPPORT_COLUMNS as SUPPORT_COLUMNS
from .bootstrap_result import compute_conservative_au as compute_conservative_au
