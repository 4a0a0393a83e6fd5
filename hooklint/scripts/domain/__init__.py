"""What the evaluator computes with: partly known values, states and effects."""
