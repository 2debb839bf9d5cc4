# One folder for each OpenShift version, with its own extra manifests.
resources:
  - version_4.12
  - version_4.13
