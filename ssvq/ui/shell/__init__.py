"""What every page stands on: the server, the tab's session, the frame and background work."""
