class ThresholdDetector:
    pass
