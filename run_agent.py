"""The `voice-agent` command, from a checkout."""

from voice_agent.cli.main import main

if __name__ == "__main__":
    main()
