"""The first-person view, drawn by compiled code for agents and for the window."""
