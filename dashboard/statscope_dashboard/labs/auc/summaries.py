"""The summaries and notes of each analysis."""

import numpy as np

from statscope import CrossValidation, DirectionStudy, DiscriminantPath, DiscriminantResult

SMALL_GAIN = 0.03


def format_fit_summary(
    fit: DiscriminantResult | DiscriminantPath, validation: CrossValidation
) -> str:
    if isinstance(fit, DiscriminantPath):
        kept = f"{np.count_nonzero(fit.best_coef):,} of {len(fit.best_coef):,} markers"
        training = f"The penalty keeps {kept}, with a training AUC of "
        training += f"{fit.training_auc[fit.best]:.3f}."
    else:
        training = f"The training AUC, from the rows that were fitted, is {fit.training_auc:.3f}."
    return f"{_format_auc_comparison(validation)} {training}"


def format_threshold_summary(validation: CrossValidation, share: float) -> str:
    threshold, sensitivity, specificity = validation.curves["generalized"].round_threshold(share)
    return (
        f"{_format_auc_comparison(validation)} A threshold of {threshold} gives held-out "
        f"sensitivity {sensitivity:.0%} and specificity {specificity:.0%}."
    )


def format_rule(fit: DiscriminantResult | DiscriminantPath, threshold: float) -> str:
    """The classification rule, with its counts on the training rows."""
    groups = fit.sample.groups
    coef = fit.best_coef if isinstance(fit, DiscriminantPath) else fit.coef
    is_flagged = fit.sample.compute_scores(coef) >= threshold
    return (
        f"The rule: '{groups.case}' if the score is at least {threshold}. In these rows it flags "
        f"{is_flagged[groups.cases].sum():,} of {len(groups.cases):,} cases and "
        f"{is_flagged[groups.controls].sum():,} of {len(groups.controls):,} controls."
    )


def format_fold_notes(validation: CrossValidation) -> list[str]:
    aucs = validation.fold_aucs["generalized"]
    return [
        f"{validation.groups}. The AUC is the mean over {len(aucs)} folds, which run from "
        f"{aucs.min():.3f} to {aucs.max():.3f}; the figures pool them.",
        *validation.notes,
    ]


def format_study_summary(study: DirectionStudy) -> str:
    linear, optimal = study.table.loc["linear"], study.table.loc["optimal"]
    aucs = f"from {linear['true_auc']:.3f} to {optimal['true_auc']:.3f}"
    if study.design.broken:
        return (
            f"With the assumptions broken, each U aims at its own direction: over "
            f"{study.n_resamples:,} samples x2 gets a mean weight of {linear['mean_x2']:z.2f} from "
            f"linear U and {optimal['mean_x2']:z.2f} from the learnt one. The true AUC goes {aucs}."
        )
    gain = optimal["true_auc"] - linear["true_auc"]
    verdict = "The gain in true AUC is small:" if 0 < gain < SMALL_GAIN else "The true AUC goes"
    return (
        f"Over {study.n_resamples:,} samples, the learnt optimal U has "
        f"{optimal['variance'] / linear['variance']:.0%} of linear U's variance "
        f"({optimal['variance']:.2f} against {linear['variance']:.2f}). {verdict} {aucs}."
    )


def _format_auc_comparison(validation: CrossValidation) -> str:
    aucs = validation.table["cross_validated_auc"]
    baselines = ""
    if "fisher" in aucs:
        baselines = (
            f" (Fisher {aucs['fisher']:.3f}, logistic regression {aucs['logistic-regression']:.3f})"
        )
    return (
        f"With '{validation.groups.case}' as the case, the cross-validated AUC is "
        f"{aucs['generalized']:.3f}{baselines}."
    )
