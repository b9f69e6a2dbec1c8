"""Gets knowledge back out: answers to questions, and the MCP server."""
