from .generators import LEARNT_GENERATORS as LEARNT_GENERATORS
from .inputs import suggest_case_labels as suggest_case_labels
from .plane import ProjectionPlane as ProjectionPlane
from .resampling import CovarianceBootstrap as CovarianceBootstrap
from .simulation.designs import MARKER_SHAPES as MARKER_SHAPES
