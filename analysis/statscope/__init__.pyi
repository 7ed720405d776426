from .bootstrap.clusters.cluster_bootstrap import cluster_bootstrap as cluster_bootstrap
from .bootstrap.clusters.cluster_bootstrap import (
    stream_cluster_bootstrap as stream_cluster_bootstrap,
)
from .bootstrap.clusters.result import ClusterResult as ClusterResult
from .bootstrap.hypotheses.multiscale_bootstrap import HypothesisResult as HypothesisResult
from .bootstrap.hypotheses.multiscale_bootstrap import multiscale_bootstrap as multiscale_bootstrap
from .bootstrap.hypotheses.multiscale_bootstrap import (
    stream_multiscale_bootstrap as stream_multiscale_bootstrap,
)
from .bootstrap.regions.bias import accuracy_orders as accuracy_orders
from .bootstrap.regions.bias import rejection_study as rejection_study
from .bootstrap.regions.hyperbola import Cone as Cone
from .bootstrap.regions.hyperbola import Hyperbola as Hyperbola
from .bootstrap.regions.monte_carlo import Region as Region
from .bootstrap.regions.region_test import region_test as region_test
from .bootstrap.regions.region_test import stream_region_test as stream_region_test
from .bootstrap.regions.result import RegionResult as RegionResult
from .bootstrap.regions.sphere import Sphere as Sphere
from .bootstrap.saved import load_run as load_run
from .bootstrap.scaling import ScalingFit as ScalingFit
from .bootstrap.scaling import fit_scaling as fit_scaling
from .bootstrap.trees.pairing import pair_trees as pair_trees
from .bootstrap.trees.result import TreeResult as TreeResult
from .bootstrap.trees.tree_test import stream_tree_test as stream_tree_test
from .bootstrap.trees.tree_test import tree_test as tree_test
from .compute.progress import Interrupted as Interrupted
from .discriminant.evaluation.curve import RocCurve as RocCurve
from .discriminant.evaluation.roc import RocComparison as RocComparison
from .discriminant.evaluation.roc import RocResult as RocResult
from .discriminant.evaluation.roc import compare_roc as compare_roc
from .discriminant.evaluation.roc import roc as roc
from .discriminant.evaluation.validation import CrossValidation as CrossValidation
from .discriminant.evaluation.validation import cross_validated_auc as cross_validated_auc
from .discriminant.evaluation.validation import (
    stream_cross_validated_auc as stream_cross_validated_auc,
)
from .discriminant.generalized_auc import generalized_auc as generalized_auc
from .discriminant.generalized_auc import generalized_t as generalized_t
from .discriminant.generators import UFunction as UFunction
from .discriminant.path import DiscriminantPath as DiscriminantPath
from .discriminant.path import generalized_path as generalized_path
from .discriminant.result import DiscriminantResult as DiscriminantResult
from .discriminant.simulation.designs import simulate_markers as simulate_markers
from .discriminant.simulation.study import DirectionStudy as DirectionStudy
from .discriminant.simulation.study import direction_study as direction_study
from .discriminant.simulation.study import stream_direction_study as stream_direction_study
from .discriminant.variance import asymptotic_variance as asymptotic_variance
from .errors import ConvergenceError as ConvergenceError
from .errors import InputError as InputError
from .io.notes import ReadingWarning as ReadingWarning
from .io.site_loglik import read_site_loglik as read_site_loglik
from .io.tables import Reading as Reading
from .io.tables import inspect_table as inspect_table
from .io.tables import read_table as read_table
from .matching.data import MatchingData as MatchingData
from .matching.data import simulate_matching as simulate_matching
from .matching.data import table_domains as table_domains
from .matching.matching_correlation import matching_correlation as matching_correlation
from .matching.result import MatchingResult as MatchingResult
from .matching.validation import MatchingValidation as MatchingValidation
from .matching.validation import matching_validation as matching_validation
from .matching.validation import stream_matching_validation as stream_matching_validation
from .networks.attachment.attachment_function import attachment_function as attachment_function
from .networks.attachment.result import AttachmentResult as AttachmentResult
from .networks.attachment.simulate import grow_network as grow_network
from .networks.causal.bayes import DirectionResult as DirectionResult
from .networks.causal.bayes import bayesian_direction as bayesian_direction
from .networks.causal.lingam import lingam as lingam
from .networks.causal.lingam import parce_lingam as parce_lingam
from .networks.causal.result import LingamResult as LingamResult
from .networks.causal.simulate import simulate_causal as simulate_causal
from .networks.causal.support import causal_bootstrap as causal_bootstrap
from .networks.causal.support import stream_causal_bootstrap as stream_causal_bootstrap
from .networks.causal.support_result import CausalResult as CausalResult
from .networks.graph_bootstrap.graph_bootstrap import graph_bootstrap as graph_bootstrap
from .networks.graph_bootstrap.graph_bootstrap import (
    stream_graph_bootstrap as stream_graph_bootstrap,
)
from .networks.graph_bootstrap.model import RandomGraph as RandomGraph
from .networks.graph_bootstrap.result import GraphBootstrapResult as GraphBootstrapResult
from .networks.graph_bootstrap.study import GraphCoverage as GraphCoverage
from .networks.graph_bootstrap.study import graph_coverage as graph_coverage
from .networks.graph_bootstrap.study import stream_graph_coverage as stream_graph_coverage
from .networks.graphical.graphical_model import graphical_model as graphical_model
from .networks.graphical.graphical_model import graphical_path as graphical_path
from .networks.graphical.graphical_model import stream_graphical_path as stream_graphical_path
from .networks.graphical.result import GraphicalModel as GraphicalModel
from .networks.graphical.result import GraphicalPath as GraphicalPath
from .networks.graphical.simulate import simulate_graph as simulate_graph
from .preprocessing.preparation import Prepared as Prepared
from .preprocessing.preparation import prepare_table as prepare_table
from .preprocessing.preparation import suggest_preparation as suggest_preparation
from .preprocessing.roles import Role as Role
from .preprocessing.roles import infer_roles as infer_roles
from .reduction.equation.ma_zhu import ma_zhu as ma_zhu
from .reduction.equation.result import MaZhuResult as MaZhuResult
from .reduction.moments.result import SirResult as SirResult
from .reduction.moments.sir import sir as sir
from .reduction.simulation.designs import simulate_index as simulate_index
from .reduction.simulation.designs import slice_count_errors as slice_count_errors
from .reduction.simulation.paradox import paradox as paradox
from .reduction.simulation.paradox import stream_paradox as stream_paradox
from .reduction.simulation.result import ParadoxResult as ParadoxResult
from .reduction.subspaces import subspace_distance as subspace_distance
from .reopening import reopen as reopen
from .robust.degenerate import ExactFit as ExactFit
from .robust.discrete.boltzmann import boltzmann_machine as boltzmann_machine
from .robust.discrete.localization import empirical_localization as empirical_localization
from .robust.discrete.study import boltzmann_study as boltzmann_study
from .robust.result import RobustNormal as RobustNormal
from .robust.result import RobustRegression as RobustRegression
from .robust.robust_fit import robust_normal as robust_normal
from .robust.robust_fit import robust_regression as robust_regression
from .robust.simulate import contaminated_sample as contaminated_sample
from .robust.simulate import move_row as move_row
from .robust.simulate import shear as shear
from .robust.theory import gamma_for_efficiency as gamma_for_efficiency
from .sparse.comparison import SparseComparison as SparseComparison
from .sparse.comparison import sparse_comparison as sparse_comparison
from .sparse.comparison import stream_sparse_comparison as stream_sparse_comparison
from .sparse.conditions import incoherence as incoherence
from .sparse.geometry import two_variables as two_variables
from .sparse.path import SparsePath as SparsePath
from .sparse.penalties import MCP as MCP
from .sparse.penalties import SCAD as SCAD
from .sparse.penalties import ElasticNet as ElasticNet
from .sparse.penalties import ExclusiveGroupLasso as ExclusiveGroupLasso
from .sparse.penalties import IILasso as IILasso
from .sparse.penalties import Lasso as Lasso
from .sparse.penalties import UncorrelatedLasso as UncorrelatedLasso
from .sparse.simulation import SparseStudy as SparseStudy
from .sparse.simulation import block_data as block_data
from .sparse.simulation import sparse_study as sparse_study
from .sparse.simulation import stream_sparse_study as stream_sparse_study
from .sparse.sparse_path import iilasso_path as iilasso_path
from .sparse.sparse_path import sparse_path as sparse_path
from .sparse.tuning import SparseCV as SparseCV
from .sparse.validation import iilasso_cv as iilasso_cv
from .sparse.validation import sparse_cv as sparse_cv
from .sparse.validation import stream_sparse_cv as stream_sparse_cv

__version__: str
