"""Tables and figures: what they declare, the jobs that they need, and how they are drawn."""
