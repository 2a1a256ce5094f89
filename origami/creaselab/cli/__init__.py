"""The `creaselab` command: one module a subcommand, each a thin call into the API."""
