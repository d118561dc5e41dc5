"""A network that finds its way about Monster Land.

One layer turns the observation into a toll for each kind of cell. A search of the chart then finds
the cheapest routes to each kind. The network's layers read how near each kind is, and one more
turns their features into two wishes for each: to reach it, and to enter it now. A step's score
gains the log of the chance that a wished route begins with it, and the wish to enter its cell.

No graph can hold that search, so its policy file has layers, which `playing` runs on NumPy.
"""
