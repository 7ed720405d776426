from .equation.influence import ESTIMATOR_INFLUENCES as ESTIMATOR_INFLUENCES
from .equation.ma_zhu import CENTRINGS as CENTRINGS
from .moments.result import METHOD_NAMES as METHOD_NAMES
from .moments.sir import SLICED_METHODS as SLICED_METHODS
from .response import is_categorical_response as is_categorical_response
from .simulation.designs import VARIABLE_NAMES as VARIABLE_NAMES
from .simulation.designs import IndexDesign as IndexDesign
