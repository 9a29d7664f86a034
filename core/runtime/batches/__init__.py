"""Batches: the passes of a hot loop, or many handlers of one shape, computed together.

Each pass or handler is a lane. A batch has the very results and activation counts of its lanes run
one by one. Only `running` is imported before a batch is planned, since the rest needs numpy.
"""
