"""The expert. It reads only what the traveller knows: never `cells`, nor an unseen roamer."""
