"""N-best lists, for every channel.

Like the paths of a lattice, the entries of a list are the top one with a few changes, which they
share. A change is a rescue, which puts one error right, or an edit, which knows nothing of the
truth. Logged lists teach which edits come where, which errors are rescued and at what rank, and how
many old and new changes an entry of each rank has. What they leave open, the channel draws.
"""
