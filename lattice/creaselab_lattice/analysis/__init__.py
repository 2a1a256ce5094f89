"""What the Hessian says of a shape or a path: stable states, freedoms, modes and Poisson ratio."""
