"""From a project's labels and proximities to a saved result."""
