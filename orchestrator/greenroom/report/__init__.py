"""Telling people what happened: the terminal, timelines and JUnit."""
