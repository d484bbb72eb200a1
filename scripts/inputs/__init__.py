"""The parts of scripts/get-inputs."""
