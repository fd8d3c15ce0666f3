"""The collapsed Gibbs sampler that every model of this family runs."""
