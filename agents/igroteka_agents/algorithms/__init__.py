"""Each algorithm is one file that imports only public names, so that it can be copied."""
