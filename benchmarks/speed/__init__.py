"""Greenroom beside a bare aiohttp handler and the stateful Stripe peers. See docs/performance.md."""
