"""What callers can say: SRGS grammars and slot values, compiled to one automaton."""
