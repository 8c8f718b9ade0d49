"""The paper's experiments and our ablations, as `twmhar experiment` runs them."""
