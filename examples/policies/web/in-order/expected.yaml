compliant: Compliant
