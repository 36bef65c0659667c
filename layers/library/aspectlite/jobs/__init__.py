"""Bulk jobs: reviews are split into parts, which are scored apart and then merged.

Each step derives its keys from its input, and replaces an object only if nobody else has meanwhile.
docs/jobs.md shows the layout.
"""
