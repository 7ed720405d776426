library(PAFit)
edges <- as.matrix(read.csv("pafit_edges.csv"))
net <- as.PAFit_net(edges[!duplicated(edges[, 1]), ], type = "undirected")
stats <- get_statistics(net, g = 50)
mle <- PAFit:::PAFit(stats, only_PA = TRUE, r = 0, stop_cond = 1e-14)
table <- data.frame(
  degree = stats$center_k, edges = stats$sum_m_k, mle = mle$theta, newman = Newman(net, stats)$theta
)
write.csv(table[table$edges > 0, ], "pafit_undirected.csv", row.names = FALSE)
