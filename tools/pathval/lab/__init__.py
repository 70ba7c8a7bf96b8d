"""A network in Linux network namespaces, with a Click process for each node."""
