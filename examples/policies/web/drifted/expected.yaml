compliant: NonCompliant
