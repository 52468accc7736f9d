"""The places where an agent runs. Each supplies the ports that the core asks for."""
