"""One call's loop, and the runner that carries out what it asks for."""
