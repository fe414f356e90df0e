"""How far the recognizer can be trusted, from turns whose meaning is known."""
