"""A LangGraph agent that refunds a charge once a person approves."""
