# Writes the wide_*.csv files. Run it in this folder.
set.seed(1)
X <- round(matrix(rnorm(15 * 30), 15) + rnorm(15), 3)
S <- cor(X)
save <- function(m, name) write.table(m, name, sep = ",", row.names = FALSE, col.names = FALSE)
fit <- function(...) {
  wi <- glasso::glasso(S, ..., thr = 1e-11, penalize.diagonal = FALSE)$wi
  (wi + t(wi)) / 2
}
save(X, "wide_data.csv")
save(round(fit(0.05), 8), "wide_dense.csv")
sparse <- fit(0.6)
save(round(sparse, 8), "wide_sparse.csv")
save(round(fit(0, zero = which(sparse == 0, arr.ind = TRUE)), 8), "wide_refitted.csv")
