"""Phone sets: ARPAbet, other tools' labels, and how they map onto the IPA."""
