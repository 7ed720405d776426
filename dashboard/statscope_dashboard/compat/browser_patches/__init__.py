"""Scripts that patch Panel bugs in the browser. Every page and notebook runs them all."""

from pathlib import Path

DIRECTORY = Path(__file__).parent
SCRIPTS = sorted(DIRECTORY.glob("*.js"))
