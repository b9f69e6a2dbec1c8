"""The links between articles, and what follows from them: rank, topics and likely relations."""
