"""What the action's tests run against: a mock GitHub, a small project, and act."""
