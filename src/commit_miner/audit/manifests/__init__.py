"""Reading lockfiles and SBOMs: a module for each family of formats."""
