"""Greenroom rehearses an app's cross-service workflow against local twins, and judges it from their records."""
