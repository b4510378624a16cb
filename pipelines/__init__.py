"""Learning and simulating, each as one PTransform."""

from mishear.pipelines.composites import Learn, Simulate

__all__ = ["Learn", "Simulate"]
