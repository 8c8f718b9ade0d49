recordings:
- {recording: ../recording, split: train}
