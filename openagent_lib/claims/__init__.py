"""The claims of the three papers, as tests over any set of results."""
