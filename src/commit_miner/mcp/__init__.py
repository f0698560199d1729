"""The MCP server: typed judgments and Git history for coding agents."""
