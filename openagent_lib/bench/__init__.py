"""`openagent bench`: our rollouts and trainers, timed beside the stock tools."""
