"""What the service and jobs share: AWS's calls, and scoring in a function whose time runs out.

Any step may run twice, late, or be killed midway, and two rules hold even so: a stored result never gets
worse, and a fault of the service is never stored as a review's final answer.
"""
