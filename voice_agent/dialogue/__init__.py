"""What to do next: the belief, the managers and the policy that makes their choices."""
