"""The built-in RCWA, one module a physical step, and the S4 adapter. docs/solver.md derives the method.

In the patterned layer the tangential fields obey E′ = ik₀AH and H′ = ik₀BE, with z running from the lit side and H
turned by 90°. Fields are expanded in TM waves (E along the order's wavevector) and then TE waves (E across it).
"""
