"""From acts to a sentence: text plan, sentence plans, realizer and ranker."""
