"""Confidence scores, drawn from those that the recogniser gave in like cases (Schatzmann, Eq. 10).

A case is a cell at one of several levels of detail. A channel names the levels that it uses, and a
turn takes the first of them whose cell the logs filled. Scores stay on the recogniser's own scale.
"""
