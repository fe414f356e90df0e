"""From acts to words: the sentence planner, the realizer and the ranker."""
