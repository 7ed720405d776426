"""scikit-learn estimators. They hold no mathematics of their own."""

from statscope.estimators.discriminant import GeneralizedAucClassifier as GeneralizedAucClassifier
from statscope.estimators.reduction import SlicedInverseRegression as SlicedInverseRegression
from statscope.estimators.robust import RobustOutlierDetector as RobustOutlierDetector
from statscope.estimators.robust import RobustRegressor as RobustRegressor
from statscope.estimators.sparse import IILassoClassifier as IILassoClassifier
from statscope.estimators.sparse import IILassoClassifierCV as IILassoClassifierCV
from statscope.estimators.sparse import IILassoRegressor as IILassoRegressor
from statscope.estimators.sparse import IILassoRegressorCV as IILassoRegressorCV
