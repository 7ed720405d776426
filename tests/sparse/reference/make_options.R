library(glmnet)
numbers <- function(x) paste0("[", paste(sprintf("%.12g", x), collapse = ","), "]")
entries <- c()
for (family in c("gaussian", "binomial")) {
  data <- as.matrix(read.csv(if (family == "gaussian") "linear.csv" else "logistic.csv"))
  X <- data[, -1]; y <- data[, 1]; p <- ncol(X); rows <- seq_along(y)
  lambda <- c(0.1, 0.03, 0.01)
  options <- list(
    weights = list(weights = rows %% 4),
    unpenalized = list(penalty.factor = c(0, 0, rep(1, p - 2))),
    factors = list(penalty.factor = 2 * (1:p) / (p + 1)),
    raw = list(standardize = FALSE),
    elastic = list(alpha = 0.4))
  for (name in names(options)) {
    # glmnet rescales its penalty factors to add up to p.
    scaled <- lambda * if (name == "unpenalized") (p - 2) / p else 1
    fit <- do.call(glmnet, c(list(X, y, family, lambda = scaled, thresh = 1e-22, maxit = 1e8), options[[name]]))
    entries <- c(entries, sprintf('"%s %s": %s', family, name, numbers(as.matrix(coef(fit)))))
  }
  cv <- cv.glmnet(X, y, family = family, lambda = 0.2 * 0.7^(0:11), weights = 1 + rows %% 3,
                  foldid = 1 + rows %% 7, thresh = 1e-22, maxit = 1e8)
  entries <- c(entries, sprintf('"%s cv": [%s,%s,%s]', family, numbers(cv$cvm), numbers(cv$cvsd),
                                numbers(c(cv$lambda.min, cv$lambda.1se))))
}
writeLines(c("{", paste(entries, collapse = ",\n"), "}"), "glmnet_options.json")
