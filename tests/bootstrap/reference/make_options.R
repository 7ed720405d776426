# Writes options.json: R's trees for every distance and linkage, on a table with missing values and zeros.
set.seed(1)
x <- matrix(round(rnorm(40 * 9) + rep(rnorm(40), 9), 4), 40)
x[sample(360, 90)] <- 0
x[sample(360, 12)] <- NA
numbers <- function(v) paste0("[", paste(ifelse(is.na(v), "NaN", sprintf("%.12g", v)), collapse = ","), "]")
entries <- function(names, f) paste0("{", paste0('"', names, '":', sapply(names, f), collapse = ",\n"), "}")
distance <- function(name, ...) suppressWarnings(pvclust:::dist.pvclust(x, name, ...))
distances <- c("correlation", "abscor", "uncentered", "euclidean", "maximum", "manhattan", "canberra", "binary")
linkages <- c("average", "single", "complete", "mcquitty", "ward.D", "ward.D2", "centroid", "median")
cat('{"columns":', numbers(x),
    ',\n"distances":', entries(distances, function(name) numbers(distance(name))),
    ',\n"minkowski3":', numbers(dist(t(x), "minkowski", p = 3)),
    ',\n"complete_rows":', numbers(hclust(distance("correlation", "complete.obs"), "average")$height),
    ',\n"heights":', entries(linkages, function(name) numbers(hclust(distance("euclidean"), name)$height)),
    "}\n", file = "options.json")
