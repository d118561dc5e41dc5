"""A user's game does what its Python does, or raises with the function and the line.

In that Python every number is a plain `int`, `float` or `bool`, whatever array it comes from.
`as_python` runs a game so. `rewriting` makes the compiled game agree, by calls to the guards of
`arithmetic` and `access`.
"""
