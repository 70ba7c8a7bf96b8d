"""One module for each subcommand of `pathval`."""
