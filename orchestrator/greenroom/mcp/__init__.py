"""Greenroom for coding agents, over the Model Context Protocol. Only `server` and its transports import `mcp`."""
